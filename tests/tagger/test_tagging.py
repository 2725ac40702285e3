import random

import numpy as np
import polars as pl
import pytest

from miner.languages.english.inflection import singular, singular_of
from tagger.examples import Click, Example, Material, Source
from tagger.hierarchy import find_ancestors, find_parents, shared_heads
from tagger.learning import learn
from tagger.names import Names, wordings
from tagger.passages import Passage
from tagger.phrases import name_of
from tagger.rows import Bags, Rows
from tagger.snapshot import Snapshot
from tagger.tagging import Tagger
from tagger.terms import spellings

CARS = [
    Example("c1", "Honda Civic review", "The Honda Civic sips fuel and costs little to run in town."),
    Example("c2", "Toyota Corolla review", "The Toyota Corolla goes far on a gallon of fuel."),
]


def source(name, *clicked, entities=()):
    clicks = [Click(example.id, example.title, 0.9, True) for example in clicked]
    return Source(name, [name], clicks, entities=list(entities))


def tagger_of(*sources, sample=(), clicked=(), **options):
    sources = [source(each) if isinstance(each, str) else each for each in sources]
    material = Material(sources, list(sample), {example.id: example for example in [*sample, *clicked]})
    return Tagger(Snapshot("", "", learn(material)), **options)


def tags_of(tagger, title, text="", id_="new"):
    return tagger.tag(pl.DataFrame({"id": [id_], "title": [title], "text": [text]}))[0]


def concepts_of(tagger, title, text="", id_="new"):
    return {tag.concept: tag.reason for tag in tags_of(tagger, title, text, id_).concepts}


def test_an_article_on_members_is_tagged_though_it_never_names_the_concept():
    tagger = tagger_of(source("fuel-efficient cars", *CARS), "ceiling fans", clicked=CARS)
    text = "We drove the Honda Civic and the Toyota Corolla for a week. Both have firm seats."
    (tag,) = tags_of(tagger, "Two small sedans face off", text).concepts
    assert (tag.concept, tag.reason) == ("fuel-efficient cars", "entity")
    assert tag.evidence == "Honda Civic, Toyota Corolla"


def test_a_new_entity_gets_its_concept_from_the_words_around_it():
    tagger = tagger_of("electric cars", "ski resorts")
    text = "Buyers of electric cars such as the Zorbix Aero wait for months. The Zorbix Aero is made in Ohio."
    tags = tags_of(tagger, "A long wait for the Zorbix Aero", text)
    assert [tag.concept for tag in tags.concepts] == ["electric cars"]
    assert (tags.entities[0].name, tags.entities[0].member_of) == ("Zorbix Aero", ("electric cars",))


@pytest.mark.parametrize(
    ("concept", "title", "fits"),
    [
        ("40 gal water heater", "Rheem 40-Gallon Gas Water Heater", True),
        ("40 gal water heater", "Rheem 50 Gal. 40 in. Gas Water Heater", False),
        ("2x4 studs", "Acme 2 in. x 4 in. x 8 ft. Pine Stud", True),
        ("2x4 studs", "Acme 2 in. x 6 in. x 4 ft. Pine Stud", False),
        ("3 light vanity fixture", "Acme 1-Light 3 ft. Vanity Fixture", False),
        ("white ceiling fan", "Acme 52 in. Ceiling Fan in White", True),
        ("white ceiling fan", "Acme 52 in. Bronze Ceiling Fan with White Glass", False),
        ("grey wooden shelves", "Acme 24 in. Gray Wood Shelf", True),
        ("water heater", "Acme 60 in. Water Heater Blanket", False),
        ("ceiling fan", "Acme 3-Speed Remote Control for Ceiling Fans", False),
        ("ceiling fan", "Ceiling fan buying guide", True),
        ("drill bits", "Acme Titanium Drill Bit Set (21-Piece)", True),
        ("slip mats", "Acme 20 in. Non-Slip Mat", False),
        ("electric mower", "Acme 21 in. Electric Start Gas Mower", False),
        ("faucet with valve", "Acme 1-Handle Faucet (Valve Not Included)", False),
        ("battery charger", "Acme 18-Volt Cordless Drill - Battery and Charger Not Included", False),
        ("battery charger", "Acme 18-Volt Cordless Drill Battery and Charger Sold Separately", False),
        ("cordless drill", "Acme 18-Volt Cordless Drill - Battery and Charger Not Included", True),
        ("cordless drill", "Acme 18-Volt Cordless Drill Battery and Charger Sold Separately", True),
        ("batteries not included", "Acme 9-Volt Alkaline Batteries", False),
        ("dark laundry", "How to wash dark laundry separately", True),
        ("ceramic tile", "Acme 3 Gal. Ceramic Tile Adhesive", False),
        ("french door refrigerator", "Acme 30 in. W French Door Refrigerator", True),
        ("led lights", "Acme 30 in. w/ LED Light Mirror", False),
        ("shower faucet brushed nickel", "Acme 1-Handle Shower Faucet in Brushed Nickel", True),
        ("slide in gas range", "Acme 30 in. Slide-In Gas Range", True),
        ("chain saw chain", "Acme 14 in. Gas Chain Saw", False),
        ("华为手机", "華為手機怎么截屏", True),
        ("华为手机", "华为手机壳推荐", False),
    ],
)
def test_a_title_must_agree_with_every_part_of_the_name(concept, title, fits):
    assert bool(concepts_of(tagger_of(concept), title)) == fits


def test_a_click_does_not_outweigh_a_size_that_differs():
    clicked = [Example(f"p{size}", f"Rheem {size} Gal. Water Heater", "") for size in (40, 50)]
    tagger = tagger_of(source("40 gal water heater", *clicked))
    assert concepts_of(tagger, clicked[0].title, id_="p40")
    assert not concepts_of(tagger, clicked[1].title, id_="p50")


def test_nearness_does_not_outweigh_another_brand():
    titles = [f"{brand} {size} cu. ft. Top Load Washer" for brand in ("Maytag", "Zanu") for size in (3, 4, 5)]
    products = [Example(title, title, "It washes large loads with little water.") for title in titles]
    tagger = tagger_of(source("maytag washers", *products[:3]), sample=products)
    assert concepts_of(tagger, "Maytag 6 cu. ft. Top Load Washer", products[0].text)
    assert not concepts_of(tagger, "Zanu 6 cu. ft. Top Load Washer", products[0].text)


def test_a_name_may_have_its_words_in_any_order_if_the_clicks_bear_it_out():
    titles = [f"Acme {size} in. Undermount Steel Kitchen Sink" for size in (20, 22, 24, 30)]
    clicked = [Example(title, title, "") for title in titles[:3]]
    assert concepts_of(tagger_of(source("undermount sinks kitchen", *clicked)), titles[3])
    assert not concepts_of(tagger_of("undermount sinks kitchen"), titles[3])


def country(name, continent):
    text = (
        f"{name} is a country in {continent}. Its capital holds the government, and its population "
        f"lives by the border. The republic won independence, and trades with the rest of {continent}."
    )
    return Example(name, name, text)


def others(count):
    generator = random.Random(0)
    words = [
        "violin",
        "tractor",
        "planet",
        "soup",
        "cricket",
        "harbour",
        "poem",
        "engine",
        "glacier",
        "wallet",
        "parrot",
        "opera",
    ]
    return [Example(f"o{n}", f"Note {n}", " ".join(generator.choices(words, k=30))) for n in range(count)]


def test_the_modifier_is_checked_as_well_as_the_head():
    asian = [country(name, "Asia") for name in ("Laos", "Nepal", "Bhutan", "Japan")]
    tagger = tagger_of(source("asian countries", *asian), sample=[*asian, *others(60)])
    assert concepts_of(tagger, "Vietnam", country("Vietnam", "Asia").text)
    assert not concepts_of(tagger, "Kenya", country("Kenya", "Africa").text)


def test_a_like_title_does_not_outweigh_an_unlike_text():
    birds = [
        Example(name, name, f"The {name} is a seabird that nests on cliffs.")
        for name in ("Arctic Tern", "Skua")
    ]
    tagger = tagger_of(source("birds", *birds), sample=[*birds, *others(60)])
    assert not concepts_of(tagger, "Arctic", "The Arctic is a region of ice, crossed by ships in summer.")
    assert concepts_of(tagger, "Great Arctic Auk", "The Great Arctic Auk is a seabird that nests on cliffs.")


def test_a_concept_without_clicks_starts_from_its_best_text_matches():
    habits = "It nests in reeds, lays four eggs, and moults its plumage before migration."
    haunts = {
        "Wren": "It hunts spiders under hedges, brambles, ivy, sheds, walls, logs and ferns.",
        "Pipit": "It picks beetles off moors, heaths, dunes, pastures, cliffs, bogs and peat.",
        "Rail": "It probes snails out of marshes, ditches, ponds, swamps, sedge, silt and fens.",
    }
    birds = [Example(name, name, f"The {name} is a small bird. {habits} {haunts[name]}") for name in haunts]
    unnamed = f"The Dunlin feeds on mudflats. {habits}"
    assert concepts_of(tagger_of("birds", sample=[*birds, *others(60)]), "Dunlin", unnamed) == {
        "birds": "near"
    }
    copies = [Example(f"copy{number}", "Wren", birds[0].text) for number in range(4)]
    assert not concepts_of(tagger_of("birds", sample=[*copies, *others(60)]), "Dunlin", unnamed)


def test_an_article_that_fits_no_concept_gets_keyphrases_instead():
    text = "A sourdough starter needs rye flour. Feed the sourdough starter daily."
    tags = tags_of(tagger_of("ceiling fans"), "How to keep a sourdough starter", text)
    assert not tags.concepts
    assert tags.keyphrases[0] == "sourdough starter"


def test_known_entities_are_whole_words_with_offsets_into_the_article_as_given():
    tagger = tagger_of(source("cars", entities=["Kia", "Honda CR-V", "金杯海狮"]))
    text = "İİ ﬁne Nokia  phones.\n\nThe HONDA  CR V beats a Kia, 也比金杯海狮好。"
    found = {each.name: text[each.start : each.end] for each in tags_of(tagger, "Notes", text).entities}
    assert found.items() >= {"Honda CR-V": "HONDA  CR V", "Kia": "Kia", "金杯海狮": "金杯海狮"}.items()
    assert not [each for each in tags_of(tagger, "Notes", "Nokia phones.").entities if each.name == "Kia"]


def random_text(generator, size):
    pieces = "Honda Civic is a the fuel car cars 40 gal. , . ( ) - x 1/2 in "
    pieces += "\n \t 省油 的 汽车 《 》 ß İ ½ 😀 \x00 non"
    return "".join(
        generator.choice([*pieces.split(" "), " "]) + generator.choice(["", " "]) for _ in range(size)
    )


def letter_counts(texts):
    """Stands in for a sentence encoder."""
    vectors = np.array([[1 + text.count(letter) for letter in "acefilnrstu "] for text in texts], np.float32)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.mark.parametrize("encoder", [None, letter_counts])
def test_tags_are_the_same_alone_and_in_any_batch(encoder):
    generator = random.Random(1)
    sample = [
        Example(str(n), random_text(generator, n % 9), random_text(generator, n * 3)) for n in range(80)
    ]
    sources = [
        source("fuel cars", *sample[20:25], entities=["Honda Civic"]),
        "省油的汽车",
        "40 gal car",
        "the",
    ]
    tagger = tagger_of(*sources, sample=sample, min_score=0.1, encoder=encoder)
    articles = pl.DataFrame(
        [(each.id, each.title, each.text) for each in sample], ["id", "title", "text"], orient="row"
    )
    together = tagger.tag(articles)
    assert sum(len(tags.concepts) for tags in together) > 20
    assert together == [tagger.tag(articles[row])[0] for row in range(len(articles))]
    assert together == tagger.tag(articles.reverse())[::-1]
    assert len(tagger.explain([each.title for each in sample])) == len(sample)


def test_every_word_keeps_its_place_in_the_text():
    generator = random.Random(2)
    for _ in range(300):
        passage = Passage(text := random_text(generator, 12))
        words = [passage.slice(place, place + 1) for place in range(len(passage.words))]
        assert "".join("".join(words).split()) == "".join(text.split())


def test_a_query_is_explained_by_its_concepts_entities_and_topic():
    cars = Source("c", ["fuel-efficient cars"], [], entities=["Honda Civic"], topic="cars")
    tagger = tagger_of(cars, "water heaters", "gas water heaters")
    civic, heater, part = tagger.explain(["used honda civic", "Gas Water Heater", "water heater element"])
    assert ([tag.id for tag in civic.concepts], civic.entities[0].name, civic.topic) == (
        ["c"],
        "Honda Civic",
        "cars",
    )
    assert [tag.concept for tag in heater.concepts] == ["gas water heaters", "water heaters"]
    assert not part.concepts


def test_a_repeated_query_has_the_same_answer_whatever_was_done_with_the_first():
    tagger = tagger_of("water heaters")
    first, other, second = tagger.explain(["water heater", "oak beds", "water heater"])
    first.concepts.clear()
    assert (len(second.concepts), tagger.explain(["oak beds", "water heater"])) == (1, [other, second])


def test_a_misspelt_query_names_its_concept_less_surely():
    tagger = tagger_of("stainless steel sinks", "water heaters", "faucets")
    queries = ["stainless steel sinks", "stainles steel sinl", "water heaven", "faucen"]
    right, misspelt, other_word, alone = tagger.explain(queries)
    assert [tag.concept for tag in misspelt.concepts] == ["stainless steel sinks"]
    assert misspelt.concepts[0].score < right.concepts[0].score
    assert (misspelt.query, other_word.concepts, alone.concepts) == ("stainles steel sinl", [], [])


def test_the_name_index_finds_what_a_plain_search_does():
    generator = random.Random(3)
    names = [generator.sample("bcdefghj", generator.randint(1, 4)) for _ in range(100)]
    numbers = {letter: number for number, letter in enumerate("bcdefghjkl")}
    index = Names.of([wordings([" ".join(name)]) for name in names], numbers)
    texts = [set(generator.sample("bcdefghjkl", generator.randint(0, 7))) for _ in range(100)]
    expected = [
        (row, at) for row, text in enumerate(texts) for at, name in enumerate(names) if text >= {*name}
    ]
    for kind in Rows, Bags:
        assert sorted(zip(*index.within(kind.of_lists(texts, numbers)), strict=True)) == expected


def test_one_word_gets_the_same_singular_as_a_column_of_them():
    words = [
        "fans",
        "boxes",
        "batteries",
        "shelves",
        "glasses",
        "gas",
        "news",
        "women",
        "knives",
        "buses",
        "series",
        "gps",
        "cafés",
        "bus",
        "movies",
    ]
    assert list(map(singular_of, words)) == singular(pl.Series(words)).to_list()
    assert {"shelf", "shelves"} <= set(spellings("shelf"))


def parents_of(*names):
    found = find_parents([name_of(name) for name in names])
    return {name: {names[parent] for parent in parents} for name, parents in zip(names, found, strict=True)}


def test_a_name_is_under_the_names_that_it_adds_modifiers_to():
    parents = parents_of(
        *("sinks", "kitchen sinks", "moen kitchen sinks", "kitchen sink strainer"),
        *("ceiling fan", "ceiling fan with light", "ceiling fan light", "ceiling light"),
    )
    assert parents["moen kitchen sinks"] == {"kitchen sinks"}
    assert parents["kitchen sinks"] == {"sinks"}
    assert parents["ceiling fan with light"] == {"ceiling fan"}
    assert parents["kitchen sink strainer"] == parents["ceiling fan light"] == set()


def test_no_given_edges_make_a_cycle():
    generator = random.Random(4)
    for _ in range(50):
        names = [
            " ".join(generator.choices(["red", "oak", "door", "mat"], k=size % 3 + 1)) for size in range(9)
        ]
        given = [(generator.randrange(9), generator.randrange(9)) for _ in range(generator.randrange(5))]
        ancestors = find_ancestors([name_of(name) for name in names], given)
        assert all(number not in above for number, above in enumerate(ancestors))


def test_a_head_that_several_names_share_is_found():
    heaters = ["gas water heaters", "40 gal water heater", "rheem water heater with timer"]
    fans = [f"{size} in hampton bay fan" for size in (42, 44, 52)]
    assert set(shared_heads([*heaters, *fans, "red door", "oak door", "big door"])) == {
        "water heater",
        "hampton bay fan",
    }


@pytest.mark.parametrize(
    ("title", "text", "entities"),
    [
        ("18V Drills for Heavier Work", "We liked the 18V Makita on an 18V battery.", ["Makita"]),
        ("Ski Resorts for a Long Winter", "Good ski resorts, like Zermatt, lie high.", ["Zermatt"]),
        ("The magic of My Neighbor Totoro", "My Neighbor Totoro is a gentle film.", ["My Neighbor Totoro"]),
        ("Films to watch tonight", "Start with A Quiet Place.", ["A Quiet Place"]),
        ("A coach signs", "The club hired Louis van Gaal.", ["Louis van Gaal"]),
        ("A treaty", "It ended World War I. In Paris I read it.", ["World War I", "Paris"]),
        ("A late try", "It came from Brian O'Driscoll.", ["Brian O'Driscoll"]),
        ("A speech", "Then George W. Bush spoke at Marks & Spencer.", ["George W. Bush", "Marks & Spencer"]),
        ("Spanish Armada", "The Spanish Armada sailed, but the Armada sank.", ["Spanish Armada"]),
        ("Cars to drive for years", "A Honda Civic lasts long.", ["Honda Civic"]),
    ],
)
def test_entities_are_whole_names_and_no_units_or_kinds(title, text, entities):
    assert [entity.name for entity in tags_of(tagger_of("ceiling fans"), title, text).entities] == entities
