"""The harness's official client works by itself, so that other tests can rely on it."""

from harness import ADA, BO
from harness.official import Official


def test_two_official_clients_share_mail_and_a_closed_group(node, tmp_path):
    with Official(tmp_path / "ada", ADA, node) as ada, Official(tmp_path / "bo", BO, node) as bo:
        bo.mail(ADA, "Hej", "Text\n")
        assert [(m.subject, m.sender_key) for m in ada.inbox()] == [("Hej", BO.key)]
        club = bo.create_group("club", "closed", min_pow=0)
        bo.invite(club, ADA.key)
        bo.post(club, "Inside", "Text\n")
        assert [m.subject for m in ada.read(club)] == ["Inside"]
