unit_test_sources += files(
  'decode.c',
  'test_axes.c',
  'test_bar_chart.c',
  'test_canvas.c',
  'test_number_format.c',
  'test_heat_map.c',
  'test_label.c',
  'test_line_chart.c',
  'test_plots.c',
  'test_png.c',
)
