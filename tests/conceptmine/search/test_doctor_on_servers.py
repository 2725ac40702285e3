from conceptmine import Library, doctor


def to_fix(**options):
    return " ".join(check.message for check in doctor(**options) if check.verdict == "fix")


def test_doctor_finds_what_stops_a_store_or_an_index_and_changes_neither(shop, cli):
    store, before = f"{shop.url}-store", shop.state()
    run = cli("--store", store, "doctor", "--index", shop.name)
    assert (run.code, "Fields to read: title, text." in run.out) == (0, True), run.out
    assert (shop.state(), list(shop.call("GET", "*/_alias"))) == (before, [shop.name])

    assert "no index or alias" in to_fix(store=store, index=f"{shop.name}-typo")
    assert "no field titel" in to_fix(store=store, index=shop.name, title_field="titel")
    assert "--tags-field" in to_fix(store=store, index=shop.name, tags_field="price")
    with Library(store) as library:
        library.import_concepts([{"concept": "ceiling fan"}])
    assert to_fix(store=store) == ""

    shop.call("PUT", "*/_settings", {"index.blocks.write": True})
    assert "blocked" in to_fix(store=store)
    assert "blocked" in to_fix(index=shop.url)
    assert to_fix(index=shop.url, commands=["mine"]) == ""
