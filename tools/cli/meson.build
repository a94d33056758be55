command_sources = files(
  'check.c',
  'classify.c',
  'commands.c',
  'compare.c',
  'completions.c',
  'convert.c',
  'dispatch.c',
  'errors.c',
  'eval.c',
  'generate.c',
  'help.c',
  'input_files.c',
  'lint.c',
  'labels.c',
  'manual.c',
  'messages.c',
  'options.c',
  'output.c',
  'parse.c',
  'rank.c',
  'run.c',
  'thresholds.c',
)

command_library = static_library(
  'command',
  command_sources,
  include_directories: [public_include, private_include], # for base/os.h alone
  gnu_symbol_visibility: 'hidden',
)
command = executable('boxeval', 'main.c', link_with: command_library, dependencies: boxeval_dependency, install: true)

# The executable generates its manual page and completions. A wheel has no directory for them.
generated = {
  'man': ['boxeval.1', get_option('mandir') / 'man1'],
  'bash': ['boxeval.bash', get_option('datadir') / 'bash-completion/completions'],
  'zsh': ['_boxeval', get_option('datadir') / 'zsh/site-functions'],
  'fish': ['boxeval.fish', get_option('datadir') / 'fish/vendor_completions.d'],
}
if not meson.can_run_host_binaries()
  message('No exe_wrapper, so no manual page or completions: run `boxeval --generate` on the target')
elif not get_option('python')
  foreach kind, file : generated
    custom_target(
      kind,
      output: file[0],
      command: [command, '--generate', kind],
      capture: true,
      install: true,
      install_dir: file[1],
    )
  endforeach
endif
