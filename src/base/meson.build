library_sources += files(
  'decimal.c',
  'decoder.c',
  'directory.c',
  'error.c',
  'error_list.c',
  'escape.c',
  'format.c',
  'intern.c',
  'localized_number.c',
  'logarithm.c',
  'memory.c',
  'note_codes.c',
  'notes.c',
  'number.c',
  'output.c',
  'parallel.c',
  'path.c',
  'prefault.c',
  'runtime.c',
  'sort.c',
  'source.c',
  'spool.c',
  'streams.c',
  'string_buffer.c',
  'text.c',
  'thread_pool.c',
  'unicode.c',
)

# The implementations of os.h.
if is_windows
  subdir('windows')
else
  subdir('posix')
endif
library_dependencies += [dependency('libisal'), dependency('libutf8proc')]
