def test_the_summary_counts_what_each_may_see(room):
    editors, visitors = (each.get("api/archive").json() for each in (room.editor, room.visitor))
    assert (editors["photographs"], visitors["photographs"], visitors["undated"]) == (61, 60, 15)
    assert (visitors["collections"], visitors["columns"]) == (["Harbour", "Town"], ["Place"])
    assert "Donor" in editors["columns"]


def test_a_record_has_the_chosen_fields_for_visitors_and_all_for_editors(room):
    record = room.editor.get("api/photographs/3").json()
    assert record["fields"] == {"Place": "Gent", "Donor": "Vermeulen"}
    assert (record["file"], record["year_from"]) == ("car/1900-1.jpg", 1900)
    assert record["objects"] == [
        {"category": "car", "confidence": 0.5, "box": [0.2, 0.25, 0.7, 0.75]}
    ]
    assert room.visitor.get("api/photographs/3").json()["fields"] == {"Place": "Gent"}


def test_an_undated_photograph_says_that_its_years_are_an_estimate(room):
    record = room.visitor.get("api/photographs/2").json()
    estimate = room.visitor.get("api/photographs/2/estimate").json()
    assert (record["date_source"], record["model"]) == ("estimate", estimate["model"])
    assert record["year_from"] <= estimate["year"] <= record["year_to"]
