"""Twenty images. Each contains a cat and a dog, and the first four also an owl. All boxes are small."""

from support.tiny import make_box, make_ground_truth

NAMES = ("cat", "dog", "owl")
OBJECT_COUNTS = (20, 20, 4)


def make_boxes(counts, **fields):
    return [
        make_box(100 * category + image, 50 + image, 20, 30, image=image, category=category, **fields)
        for category, count in enumerate(counts, 1)
        for image in range(1, count + 1)
    ]


def make_gate_ground_truth(names=NAMES):
    return make_ground_truth(*make_boxes(OBJECT_COUNTS), names=names, images=20)


def make_predictions(cat=20, dog=20, owl=4, score=0.9, fp_count=0):
    """Exact boxes for the given number of objects of each class, and `fp_count` false positive cats."""
    false_positives = [make_box(900, 40 * (n // 20), image=1 + n % 20, score=score) for n in range(fp_count)]
    return make_boxes((cat, dog, owl), score=score) + false_positives


def add_low_score_fps(predictions):
    """False positives for cat and dog at score 0.5 put the best F1 at a confidence of 0.501."""
    return predictions + [make_box(800, category=category, score=0.5) for category in (1, 2)]


def compute_ap(recall):
    """COCO's AP when precision is 1 up to `recall`: the fraction of the 101 recall points reached."""
    return (round(100 * recall) + 1) / 101


GROUND_TRUTH = make_gate_ground_truth()
