from recvet.core.errors import InputError


def checks() -> None:
    """List the checks, what each needs, and its default tolerances."""
    from recvet.checks.registry import CHECKS, fault_of, plugin_of
    from recvet.core.discovery import plugin_names

    faults = {name: fault for name in plugin_names("check") if (fault := fault_of(name))}
    for name in (name for name in CHECKS if name not in faults):
        check = CHECKS[name]
        gates = [f"{m.name} {m.tolerance:g}" for m in check.metrics if m.tolerance is not None]
        others = [metric.name for metric in check.metrics if metric.tolerance is None]
        print(f"{name}: {check.question}")
        if plugin := plugin_of(name):
            print(f"  from     {plugin.package}")
        print(f"  needs    {check.needs}")
        print(f"  gates    {', '.join(gates) or 'nothing, until you set a tolerance'}")
        print(f"  reports  {', '.join(others) or 'nothing else'}\n")
    if faults:
        raise InputError(" ".join(faults.values()))
