library_sources += files('arrays.c', 'classification_data.c', 'table_reader.c', 'unread_columns.c', 'vpl.c')
