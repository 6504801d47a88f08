def checks() -> None:
    """List the checks, what each needs, and its default tolerances."""
    from recvet.checks.registry import CHECKS

    for name, check in CHECKS.items():
        gates = [f"{m.name} {m.tolerance:g}" for m in check.metrics if m.tolerance is not None]
        others = [metric.name for metric in check.metrics if metric.tolerance is None]
        print(f"{name}: {check.question}")
        print(f"  needs    {check.needs}")
        print(f"  gates    {', '.join(gates) or 'nothing, until you set a tolerance'}")
        print(f"  reports  {', '.join(others)}\n")
