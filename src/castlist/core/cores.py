"""How much of the machine this process may use."""


def cores() -> int:
    """Unlike `os.cpu_count`, this heeds the processor affinity and a container's quota."""
    from loky import cpu_count

    return int(cpu_count())
