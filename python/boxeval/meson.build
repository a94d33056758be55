# The package is also laid out in the build directory, where PYTHONPATH=build/python finds it.
package_files = [
  '__init__.py',
  '__main__.py',
  '_adapters.py',
  '_analysis.py',
  '_arguments.py',
  '_check.py',
  '_classification.py',
  '_coco_batch.py',
  '_coco_cells.py',
  '_coco_dataset.py',
  '_coco_evaluation.py',
  '_coco_flags.py',
  '_coco_inputs.py',
  '_coco_masks.py',
  '_coco_params.py',
  '_coco_records.py',
  '_coco_run.py',
  '_collections.py',
  '_comparison.py',
  '_convert.py',
  '_error_analysis.py',
  '_errors.py',
  '_evaluator.py',
  '_extension.py',
  '_faster.py',
  '_faster_torch.py',
  '_image_list.py',
  '_inputs.py',
  '_installer.py',
  '_library.py',
  '_lint.py',
  '_locking.py',
  '_lvis.py',
  '_mask_inputs.py',
  '_mask_summaries.py',
  '_memory.py',
  '_options.py',
  '_peer_modules.py',
  '_ranking.py',
  '_record_keys.py',
  '_result.py',
  '_rows.py',
  '_table.py',
  '_tensors.py',
  '_thresholds.py',
  'coco.py',
  'mask.py',
  'py.typed',
]
python_package = custom_target(
  'python_package',
  input: package_files,
  output: package_files,
  command: ['cp', '@INPUT@', '@OUTDIR@'],
  build_by_default: true,
)

package_directory = ''
if get_option('python')
  python = import('python').find_installation()
  python.install_sources(package_files, subdir: 'boxeval', pure: false)
  package_directory = python.get_install_dir(subdir: 'boxeval', pure: false)
endif

# Loaded with ctypes, so that one wheel serves every Python. It includes the command, for `python -m boxeval`.
python_library = shared_library(
  'boxeval_python',
  '../extension/columns.c',
  '../extension/extension.c',
  '../extension/json_members.c',
  '../extension/masks.c',
  include_directories: public_include,
  gnu_symbol_visibility: 'hidden',
  link_whole: [command_library, libboxeval.get_static_lib()],
  dependencies: library_dependencies,
  name_suffix: host_machine.system() == 'windows' ? 'dll' : 'so',
  install: get_option('python'),
  install_dir: package_directory,
)
