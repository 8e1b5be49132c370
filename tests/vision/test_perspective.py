import random

from edge.vision.box import Box
from edge.vision.perspective import MOST, Perspective

ROWS = 480


def person(feet, height):
    return Box(100, feet - height / 2, 0.4 * height, height)


def learnt(height_at):
    perspective, rng = Perspective(), random.Random(0)
    for _ in range(200):
        feet = rng.uniform(200, 440)
        perspective.learn(person(feet, height_at(feet) * rng.gauss(1, 0.04)), ROWS)
    return perspective


def test_heights_that_fit_their_row_cost_nothing_and_others_do():
    perspective = learnt(lambda feet: feet / 4)
    assert perspective.penalty(person(240, 60), ROWS) == 0
    assert perspective.penalty(person(420, 105), ROWS) == 0
    assert perspective.penalty(person(240, 105), ROWS) == MOST
    assert perspective.penalty(person(420, 60), ROWS) == MOST


def test_nothing_is_held_against_anyone_before_it_is_known_or_where_there_are_storeys():
    rng = random.Random(1)
    for perspective in (Perspective(), learnt(lambda _: rng.choice((50, 110)))):
        assert perspective.penalty(person(300, 200), ROWS) == 0


def test_someone_cut_off_by_the_frame_is_not_too_short():
    assert learnt(lambda feet: feet / 4).penalty(person(ROWS, 50), ROWS) == 0
