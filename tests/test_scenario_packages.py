import subprocess
import sys

HEAVY_MODULES = {"matplotlib", "pandas", "scipy", "sklearn", "torch"}


def test_registering_the_built_in_scenarios_imports_no_heavy_library():
    code = (
        "import sys\n"
        "from slicecosim import registry\n"
        "for name in registry.BUILT_IN_SCENARIOS: registry.get_scenario(name)\n"
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "slicecosim.scenarios.joint.scenario" in modules
    assert HEAVY_MODULES.isdisjoint(modules)
