val: images/val
names: [a, b]
kpt_shape: [3, 3]
flip_idx: [0, 2, 1]
kpt_oks_sigmas: [0.05, 0.1, 0.1]
kpt_names:
  0: [tip, left, right]
  1: [tip, left, right]
