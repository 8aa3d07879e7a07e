"""Checking that a test is as new to a model as it claims to be."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from castlist.core.errors import CastlistError
from castlist.joint.card import Seen, token

Protocol: TypeAlias = Literal["unseen-unheard", "seen-heard"]


def check_overlap(
    protocol: Protocol,
    seen: Seen | None,
    people: Sequence[Sequence[str]],
    videos: Sequence[str],
    clips: Sequence[str] = (),
) -> list[str]:
    """Refuse a test that breaks its protocol, and return what could be checked.

    Each of `people` is one person's spellings. No protocol may test on a training video.
    """
    seen = seen or Seen()
    known, trained = set(seen.people), set(seen.videos)
    old = [names[0] for names in people if known.intersection(map(token, names))]
    if protocol == "unseen-unheard" and old:
        raise CastlistError(
            f"this is no unseen-unheard test: training met {_some(old, len(people), 'people')}. "
            "Leave them out, or test new videos of known people with --seen"
        )
    if shared := [video for video in videos if token(video) in trained]:
        raise CastlistError(
            f"this is no {protocol} test: training met {_some(shared, len(videos), 'videos')}. "
            f"Leave them out of one or the other, as with --where 'video!={shared[0]}'"
        )
    if repeated := set(clips).intersection(seen.clips):
        raise CastlistError(
            f"this is no {protocol} test: training met {len(repeated)} of its recordings"
        )
    if protocol == "seen-heard" and known and len(old) < len(people):
        new = sorted({names[0] for names in people}.difference(old))
        raise CastlistError(
            f"this is no seen-heard test: training never met {_some(new, len(people), 'people')}"
        )
    checks = {
        "people": known and people,
        "videos": trained and videos,
        "recordings": seen.clips and clips,
    }
    return [name for name, possible in checks.items() if possible]


def _some(names: Sequence[str], total: int, what: str) -> str:
    return f"{len(names)} of its {total} {what}, such as {', '.join(names[:3])}"
