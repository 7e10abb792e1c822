from reports import chapters, request


def test_digits_reach_the_tables():
    new21, d20, blackjack = chapters.of(request.make([], players=2, digits=4))
    assert new21.distribution_rows[4] == ["21", "0.1035", "0.7328"]
    assert d20.neighbour_rows[3] == ["14", "91/6", "15.1667", "0.0000"]
    assert blackjack.threshold_rows == [["2", "1", "0.5706"]]
    assert blackjack.seat_rows[0] == ["2", "1", "1", "0.4250"]
    assert blackjack.approximation_rows[0][:3] == ["2", "0.5706", "0.5169"]
