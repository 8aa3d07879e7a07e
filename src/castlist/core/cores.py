"""How much of the machine this process may use."""

FEWER_COLLECTIONS = 50_000
"""New objects between two runs of the cycle collector. At Python's 700, starting takes a sixth
longer."""


def cores() -> int:
    """Unlike `os.cpu_count`, this heeds the processor affinity and a container's quota."""
    from loky import cpu_count

    return int(cpu_count())
