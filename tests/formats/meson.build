subdir('json')

unit_test_sources += files('test_coco.c', 'test_coco_oracle.c')
unit_test_sources += files('test_table.c')
unit_test_sources += files('test_formats.c', 'test_shape_probe.c', 'test_text_row.c', 'test_xml_scanner.c')
