"""Random histories: clones converge, nothing is lost without a deletion, and white space changes nothing."""

from review_histories import play
from review_model import Model


def test_the_rules_hold_on_the_model():
    for seed in range(150):
        play(Model(), seed, length=30)
