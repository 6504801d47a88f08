import pytest
from support.audits import read_results
from support.faults import SUBJECTS, by_seed, write_project
from support.server import MockServer

from recvet import audit


@pytest.fixture(scope="session")
def clean_findings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    with MockServer() as server:
        write_project(folder, server)
        result = audit(None, config=folder / "recvet.toml", out=folder / "run")
    assert (result.exit_code(), len(server.received)) == (0, SUBJECTS)
    assert 0 < result.findings.filter(metric="hallucination_rate")["value"].item() < 1
    return result.to_dict()["findings"]


@pytest.fixture
def project(tmp_path, server):
    write_project(tmp_path, server)
    return tmp_path


@pytest.fixture
def recover(recvet, server, project, clean_findings):
    """Run the audit again without the fault. It must end as a clean one does. Gives its calls."""

    def run():
        server.respond = by_seed
        finished = recvet("audit", "--out", "run")
        assert finished.code == 0, finished.err
        results = read_results(project / "run")
        assert results["findings"] == clean_findings
        assert not list((project / "run").glob("*.part"))
        return results["calls"]

    return run
