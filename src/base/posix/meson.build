library_sources += files('encoding.c', 'files.c', 'locale.c', 'process.c', 'threads.c')
library_sources += files(host_machine.system() == 'darwin' ? 'macos.c' : 'linux.c')
library_dependencies += [dependency('threads'), dependency('dl')]
if host_machine.system() == 'darwin'
  library_dependencies += dependency('iconv')
endif
