import pytest

from tdir_core.sources.catalogues import UnreadableCatalogue

SYSTEMS = {
    "CollectionBuilder": "objectid,date,image_small,object_location\nx,1937,/s/a_sm.jpg,a.jpg",
    "CONTENTdm": "Title\tWhen made\tDate created\tDate modified\tCONTENTdm number\tFile Name\n"
    "T\t1937\t1994-01-02\t2012-01-02\t7\ta.jpg",
    "AtoM": "eventDates,eventStartDates,eventEndDates,digitalObjectPath,digitalObjectURI\n"
    "NULL|NULL,1937-00-00|NULL,1937-00-00|NULL,a.jpg,NULL",
    "ArchivesSpace": "date_1_expression,date_1_begin,date_1_end,file_version_file_uri\n"
    ",1937,,a.jpg",
    "Omeka S": "dcterms:identifier,dcterms:modified,dcterms:date\na.jpg,2020,1937|1937-05",
    "PastPerfect": "objectid,catdate,date,earlydate,latedate,imagefile\n"
    "9,1/2/1991,.,1937,1937,a.jpg",
    "Tropy": "http://purl.org/dc/elements/1.1/date,https://tropy.org/v1/tropy#path\n1937,a.jpg",
    "DSpace": "dc.date.accessioned,dc.date.created[en],filename\n2015-01-01,1937,a.jpg",
    "German": "Eingangsdatum;Aufnahmejahr;Dateiname\n1988;1937;a.jpg",
    "French": "Date de numérisation;Date de prise de vue;Nom du fichier\n2004;1937;a.jpg",
    "Dutch": "Datering;Bestandsnaam\n1937;a.jpg",
    "Spanish": "Archivo;Año;Nombre de archivo\nMunicipal;1937;a.jpg",
    "Catalan": "Any;Fitxer\n1937;a.jpg",
    "Italian": "Datazione;Nome file\n1937;a.jpg",
    "Swedish": "Årtal;Filnamn\n1937;a.jpg",
    "nested": "file,portal_record.Date,portal_record.modified.date\na.jpg,1937,1991",
    "wrapped": "file,catalogue.date\na.jpg,1937",
    "captured": "file,Date captured,digitization.date.start\na.jpg,1937,1994",
    "published": "file,Published\na.jpg,1937",
    "parts": "day,month,year,file\n5,May,1937,a.jpg",
    "two dates": "date,photo year,file\n2019-03-04,1937,a.jpg",
    "Date Estimation in the Wild": "img_id,GT,date_taken\na.jpg,1937,1937-01-01 00:00:00",
    "by content": "szerokość,plik,kiedy\n1200,a.jpg,1937",
}


@pytest.mark.parametrize("text", SYSTEMS.values(), ids=SYSTEMS)
def test_the_file_and_the_date_are_recognised(dated, text):
    assert dated(text) == [("a.jpg", "1937")]


def test_every_role(read):
    [row] = read(
        "Signatur;Titel;Fotograf;Sammlung;Archiv;Lizenz;Link;Bild;Gesperrt\n"
        "A 1;Markt;Weber;Nachlass;Stadt;CC0;https://a.test/1;https://a.test/1.jpg;ja\n"
    ).rows
    assert (row.record_id, row.title, row.creator) == ("A 1", "Markt", "Weber")
    assert (row.collection, row.institution, row.rights) == ("Nachlass", "Stadt", "CC0")
    assert (row.record_url, row.address) == ("https://a.test/1", "https://a.test/1.jpg")
    assert row.restricted


def test_an_id_names_the_file_where_nothing_else_does(dated):
    assert dated("Inv.-Nr.;Jahr\nF-0012;1937\n") == [("F-0012", "1937")]


@pytest.mark.parametrize("name", ["Box", "id", "width", "scan date"])
def test_numbers_that_only_look_like_years_date_nothing(read, name):
    catalogue = read(f"file,{name}\n" + "".join(f"{n}.jpg,{n}\n" for n in range(1901, 1910)))
    assert not any(row.years for row in catalogue.rows)
    assert "No date column" in str(catalogue.problems[0])


def test_one_column_may_hold_files_addresses_and_lists(read):
    rows = read(
        "file,back\nC:\\scans\\a.jpg,a2.jpg\nhttps://a.test/b.jpg,\nc.jpg; d.jpg,\n"
        "file:///e%20f.jpg,\n"
    ).rows
    assert [(row.file, row.more_files, row.address) for row in rows] == [
        ("C:/scans/a.jpg", ("a2.jpg",), ""),
        ("", (), "https://a.test/b.jpg"),
        ("c.jpg", ("d.jpg",), ""),
        ("/e f.jpg", (), ""),
    ]


def test_overrides(read, dated):
    text = "file,date,Notiz,year_from,year_to\na.jpg,1930s,1950,1931,1932\n"
    assert dated(text, date="notiz") == [("a.jpg", "1950")]
    assert dated(text, date="") == [("a.jpg", "1931/1932")]
    with pytest.raises(UnreadableCatalogue, match='no column "Jahr"; its columns are file, date'):
        read(text, date="Jahr")
    with pytest.raises(UnreadableCatalogue, match='no role "colour"'):
        read(text, colour="date")


def test_letters_as_ids_qualify_no_date_and_a_lone_link_is_the_picture(dated):
    assert dated("id,file,date\na,a.jpg,1920\nc,c.jpg,1921\n")[1] == ("c.jpg", "1921")
    assert dated("url,year\nhttps://a.test/get?id=1,1920\n") == [
        ("https://a.test/get?id=1", "1920")
    ]


@pytest.mark.parametrize(
    "name", ["titles", "Titel_Sammlung", "Objekttitel", "mods.titleInfo.0.title"]
)
def test_compound_names_of_the_title(read, name):
    rows = read(f"file,description,{name}\na.jpg,Torn,Old mill\nb.jpg,Faded,The weir\n").rows
    assert [row.title for row in rows] == ["Old mill", "The weir"]


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("mods.accessCondition@xlink:href", "http://a.test/vocab/InC/1.0/"),
        ("url", "https://creativecommons.org/licenses/by/4.0/"),
    ],
)
def test_a_rights_address_is_never_the_picture(read, name, address):
    [row] = read(f"{name}|mods.location.url.0#text\n{address}|https://a.test/p0\n").rows
    assert row.address == "https://a.test/p0"


def test_most_rows_without_a_date_or_title_are_pointed_out_with_the_likeliest_column(read):
    lines = ["a.jpg,1920,1920,Old mill", "b.jpg,,1921,The weir", "c.jpg,,1922,A ferry"]
    date, title = read("\n".join(["file,date,Notiz,Was", *lines]), date="date").problems
    assert '2 of 3 rows have no date. The likeliest column is "Notiz"' in str(date)
    assert 'No title column was recognised. The likeliest column is "Was"' in str(title)
