#!/usr/bin/env python3
"""Writes knight.glb beside this file: the robot with a sword, and the clips of the arena's animset."""

from math import pi, sin

import make_robot as robot

robot.MATERIALS["steel"] = ((0.75, 0.8, 0.88), 0.3, 0.3, (0, 0, 0))
robot.PARTS += [
    ("right_forearm", "brass", (-0.33, 0.62, 0.1), (0.03, 0.13, 0.025), 0.6),
    ("right_forearm", "steel", (-0.33, 0.62, 0.55), (0.018, 0.06, 0.45), 0.6),
    ("left_forearm", "lacquer", (0.42, 0.76, 0.02), (0.035, 0.24, 0.21), 0.9),
    ("left_forearm", "brass", (0.45, 0.76, 0.02), (0.03, 0.07, 0.07), 1.0),
]


def through(phase, *keys):
    """Eases from one (phase, value) to the next."""
    for (start, first), (end, last) in zip(keys, keys[1:]):
        if phase <= end:
            part = (phase - start) / (end - start)
            return first + (last - first) * part * part * (3 - 2 * part)
    return keys[-1][1]


def posed(**angles):
    """Every clip moves every bone, so that none is left as another clip had it."""
    return {bone: (0, 0, 0) for bone in robot.BONES} | robot.stride(0, 0, 0) | angles


def with_all_bones(clip):
    return lambda phase: (clip(phase)[0], posed(**clip(phase)[1]))


def step_toward(left, ahead):
    """A walk in any direction. All of them land the left heel at 1/4, so that they blend."""

    def clip(phase):
        rise, angles = robot.walk(phase)
        angles |= {bone: turn for bone, turn in robot.stride(phase, 0.5 * ahead, 1.0).items() if "arm" not in bone}
        for side, at, outward in (("left", phase, 1), ("right", phase + 0.5, -1)):
            spread = 0.3 * left * sin(2 * pi * at) + 0.18 * abs(left) * outward
            angles[f"{side}_thigh"] = (angles[f"{side}_thigh"][0], 0, spread)
            angles[f"{side}_foot"] = (angles[f"{side}_foot"][0], 0, -spread)
        angles["chest"] = (0.07 * ahead, angles["chest"][1], -0.08 * left)
        return rise, posed(**angles)

    return clip


def slash(phase):
    """The blade comes down at 0.4 s of 0.9."""
    arm = through(phase, (0, 0), (0.3, -2.7), (0.47, -0.3), (0.7, -0.3), (1, 0))
    twist = through(phase, (0, 0), (0.3, -0.6), (0.47, 0.5), (0.7, 0.5), (1, 0))
    return 0.0, posed(right_arm=(arm, 0, -0.1), chest=(0.4 * twist, twist, 0), head=(0, -twist, 0))


def chant(phase):
    lift = through(phase, (0, 0), (0.4, 1), (0.6, 1), (0.72, 0.4), (1, 0))
    arms = {"left_arm": (-2.6 * lift, 0, 0.1), "right_arm": (-2.6 * lift, 0, -0.1)}
    return 0.08 * lift, posed(**arms, head=(-0.4 * lift, 0, 0), chest=(-0.15 * lift, 0, 0))


def flinch(phase):
    jolt = sin(pi * phase**0.5)
    return -0.04 * jolt, posed(chest=(-0.5 * jolt, 0, 0), head=(-0.4 * jolt, 0, 0))


def fall(phase):
    down = through(phase, (0, 0), (0.5, 1), (0.65, 0.9), (0.8, 1))
    arms = {"left_arm": (0, 0, 0.1 + down), "right_arm": (0, 0, -0.1 - down)}
    return -0.4 * down, posed(**arms, hips=(-pi / 2 * down, 0, 0), head=(0, 0.6 * down, 0))


robot.CLIPS = {
    "stand": (with_all_bones(robot.idle), 2),
    "march": (with_all_bones(robot.walk), 1),
    "retreat": (step_toward(0, -1), 1),
    "step_left": (step_toward(1, 0), 0.8),
    "step_right": (step_toward(-1, 0), 0.8),
    "slash": (slash, 0.9),
    "chant": (chant, 0.8),
    "flinch": (flinch, 0.4),
    "fall": (fall, 1),
}

if __name__ == "__main__":
    robot.write("knight.glb")
