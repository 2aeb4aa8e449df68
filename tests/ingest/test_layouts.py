"""Each tool's layout, in small files of our own making."""

import json

import pandas as pd
import pytest

from dumps import MAY_2019, PSEUDONYMS, Staged, as_lines, comment, without

THREAD = "https://www.reddit.com/r/Cats/comments/p1/naps/"
ANN, BO = PSEUDONYMS.of("ann"), PSEUDONYMS.of("bo")


def table(*lines, name="export.csv", **settings):
    return Staged("\n".join(lines).encode(), name, **settings)


def document(value, **settings):
    return Staged(json.dumps(value, indent=1).encode(), "export.json", **settings)


def fields(staged, *names):
    return list(zip(*map(staged.column, names), strict=True))


def test_praw_gives_bare_parents_beside_the_posts_id():
    staged = table("id,post_id,body,parent_id,subreddit", "a1,p1,hi,p1,cats", "a2,p1,yo,a1,cats")
    assert fields(staged, "parent_id", "link_id") == [("t3_p1", "t3_p1"), ("t1_a1", "t3_p1")]
    assert "link_id = post_id" in staged.receipt.remarks()[0]


def test_redditextractor_numbers_each_thread_and_mangles_quotes():
    staged = table(
        "url,author,date,timestamp,score,upvotes,downvotes,golds,comment,comment_id",
        f"{THREAD},ann,2019-05-04,{MAY_2019},1,1,0,0,I don\x19t \x1cnap\x1d,1",
        f"{THREAD},bo,2019-05-04,{MAY_2019},1,1,0,0,yo,1_1",
        f"{THREAD.replace('p1', 'p2')},bo,2019-05-04,{MAY_2019},1,1,0,0,hi,1",
    )
    assert fields(staged, "id", "parent_id") == [("p1_1", "t3_p1"), ("p1_1_1", "t1_p1_1"), ("p2_1", "t3_p2")]
    assert fields(staged, "community", "body")[0] == ("cats", 'I don\'t "nap"')


def test_redditextractor_2_names_the_posts_author_first():
    staged = table(
        "id,structure,post_date,comm_date,subreddit,author,user,comment,title,post_text,link,URL",
        f"1,2_1,01-04-19,04-05-19,cats,bo,ann,hi,Naps,Long ones,https://example.org,{THREAD}",
    )
    assert fields(staged, "author_id", "month", "parent_id", "body") == [(ANN, "2019-05", "t1_p1_2", "hi")]


def test_reddits_own_export_has_its_threads_in_links():
    staged = table(
        "id,permalink,date,ip,subreddit,gildings,link,parent,body",
        f"a1,{THREAD}a1/,2019-05-04 10:00:00 UTC,,cats,0,{THREAD},,hi",
        f"a2,{THREAD}a2/,2019-05-04 10:00:00 UTC,,cats,0,{THREAD},a1,yo",
    )
    assert fields(staged, "parent_id", "link_id") == [("t3_p1", "t3_p1"), ("t1_a1", "t3_p1")]


@pytest.mark.parametrize(
    "lines",
    [
        ["author,score,created,link,body", f"u/Ann,1,2019-05-04 10:00,{THREAD}a1/,hi"],
        ["author,score,created,link,body", ",points,,,", f"u/Ann,1,2019-05-04 10:00,{THREAD}a1/,hi"],
        [f"1,2019-05-04,u/Ann,{THREAD}a1/,hi"],
    ],
)
def test_the_dump_scripts_csv_has_its_ids_in_links(lines):
    assert fields(table(*lines), "id", "community", "author_id", "body") == [("a1", "cats", ANN, "hi")]


def thing(kind, data):
    return {"kind": kind, "data": data}


def listing(*things):
    return thing("Listing", {"children": things})


POST = {"id": "p1", "subreddit": "Cats", "title": "Naps", "selftext": "", "created_utc": MAY_2019}
FLAT = [comment(1), comment(2, parent_id="t1_c1"), comment(3, parent_id="t1_c2")]
BARE = [without(record, "subreddit", "parent_id", "link_id") for record in FLAT]


def tree(records, key, wrap=list):
    return [records[0] | {key: wrap(tree(records[1:], key, wrap))}] if records else []


def as_listing(records):
    return listing(
        *(thing("t1", record) for record in records), thing("more", {"count": 1, "children": ["x"]})
    )


@pytest.mark.parametrize(
    "value",
    [
        tree(FLAT, "replies"),
        tree(FLAT, "sub_thread"),
        POST | {"comments": tree(BARE, "children")},
        {"message": "ok", "data": [{"post": {"naps": POST | {"comments": tree(BARE, "replies")}}}]},
        [listing(thing("t3", POST)), as_listing(tree(FLAT, "replies", as_listing))],
        {record["id"]: record for record in FLAT},
        *(
            json.loads(pd.DataFrame(FLAT).to_json(orient=way))
            for way in ("columns", "index", "split", "table")
        ),
    ],
    ids=range(10),
)
@pytest.mark.parametrize("indent", [None, 2])
def test_nested_comments_are_all_read(value, indent):
    assert Staged(json.dumps(value, indent=indent).encode()).comments == Staged(FLAT).comments


def test_replies_are_found_in_any_line_of_a_dump_and_at_any_depth():
    chain = tree([comment(n) for n in range(100, 400)], "replies")
    assert Staged([comment(1, replies=""), *chain]).receipt.kept == 301


def test_one_json_value_may_be_longer_than_any_line_of_a_dump():
    table = pd.DataFrame(comment(n, body="long " * 3000) for n in range(1200))
    assert Staged(table.to_json().encode()).receipt.kept == 1200


def test_nested_comments_that_cannot_be_read_fail_the_file():
    assert "no text field" in document([comment(1, replies=[{"by": "bo", "said": "me too"}])]).error


def test_a_mapping_can_name_a_nested_field():
    rows = [{"said": {"raw": {"value": "hi"}}, "by": {"nick": "Ann"}}]
    assert "said.raw.value" in Staged(rows).error
    staged = Staged(rows, community="tea", columns={"body": "said.raw.value", "author": "by.nick"})
    assert fields(staged, "author_id", "body") == [(ANN, "hi")]


def test_two_columns_that_could_be_the_text_are_asked_about():
    lines = "board,text,message", "tea,hi,yo"
    assert "in text or in message" in table(*lines).error
    assert table(*lines, columns={"body": "message"}).column("body") == ["yo"]


def test_a_posts_columns_never_fill_a_comments_fields():
    staged = table(
        "id,subreddit,title,author,created_utc,body,comment_author,comment_body",
        f"p1,cats,Naps,bo,{MAY_2019},Long ones,ann,hi",
    )
    assert fields(staged, "author_id", "created_at", "link_id", "body") == [(ANN, None, "t3_p1", "hi")]


@pytest.mark.parametrize(
    ("header", "author"),
    [
        ("selftext,author,comment", None),
        ("selftext,comment_author,body", ANN),
        ("post_author,author,comment_body", ANN),
        ("author,Comment Author,Comment Text", ANN),
    ],
)
def test_a_plain_author_is_the_comments_only_if_it_cannot_be_the_posts(header, author):
    assert fields(table(f"board,{header}", "tea,bo,ann,hi"), "author_id", "body") == [(author, "hi")]


def test_comments_inside_one_cell_are_not_left_unread():
    assert "column comments" in table("board,text,comments", "tea,hi,\"['yes', 'so do I think']\"").error
    assert table("board,text,comments", "tea,hi,12 comments").column("body") == ["hi"]


def test_a_data_row_is_never_taken_for_the_header():
    lines = "sort,place,utterance", "comment,tea,hi", "comment,tea,yo"
    assert "ingest.columns.body" in table(*lines, community="tea").error
    assert "type, board, said" in table("type,board,said", "comment,tea,hi").error
    assert table("type,board,comment_text", "comment,tea,hi").column("body") == ["hi"]


def test_posts_with_a_body_column_are_posts():
    lines = "title,id,subreddit,num_comments,body", "Naps,p1,cats,2,Long ones"
    assert table(*lines).receipt.status == "skipped"
    assert fields(table(*lines, posts=True), "id", "body") == [("t3_p1", "Naps\n\nLong ones")]
    assert "ingest.columns.body" in table("title,board,said", "Naps,cats,hi").error
    assert table("title,board,body", "Naps,cats,hi").column("body") == ["hi"]


@pytest.mark.parametrize("content", [b"board,text\ntea,\n", b"[]", b'{"data": []}', b"board,text\n"])
def test_a_file_without_a_comment_fails(content):
    assert Staged(content, "export").receipt.status == "failed"


def test_discord():
    def message(number, **more):
        author = {"id": "9", "name": "Ann", "isBot": number == 2}
        return {"id": str(number), "type": "Default", "timestamp": "2019-05-04T10:00:00+02:00"} | {
            "content": "use <br>",
            "author": author,
            "embeds": [{"text": "a page", "author": "x"}],
            **more,
        }

    messages = [message(1), message(2, reference={"messageId": "1"}), message(3, type="GuildMemberJoin")]
    staged = document({"guild": {"name": "Tea"}, "channel": {"id": "5"}, "messages": messages})
    assert fields(staged, "parent_id", "posted_as") == [("t3_tea:5", None), ("t1_tea:1", "bot")]
    assert fields(staged, "author_id", "body")[0] == (ANN, "use <br>")
    assert staged.receipt.filtered == {"service message": 1}
    lines = "AuthorID,Author,Date,Content,Attachments,Reactions", "9,Ann,2019-05-04T10:00:00Z,hi,,"
    assert fields(table(*lines, name="Tea - Chat - pots [5].csv"), "community", "author_id") == [("tea", ANN)]


def test_telegram_numbers_each_chat_and_cuts_formatted_text():
    first = {"id": 1, "type": "message", "date": "2019-06-01T01:00:00", "date_unixtime": str(MAY_2019)}
    first |= {"from": "Ann", "from_id": "user7", "text": ["so ", {"type": "bold", "text": "hot"}]}
    messages = [first, first | {"id": 2, "reply_to_message_id": 1}, first | {"id": 3, "type": "service"}]
    chats = [{"name": "Tea", "type": "private_group", "id": n, "messages": messages} for n in (5, 6)]
    staged = document({"about": "Your data.", "chats": {"about": "Chats.", "list": chats}})
    assert staged.column("id") == ["tea:5/1", "tea:5/2", "tea:6/1", "tea:6/2"]
    assert fields(staged, "parent_id", "month", "body")[1] == ("t1_tea:5/1", "2019-05", "so hot")
    assert set(staged.column("author_id")) == {PSEUDONYMS.of("user7")}


def test_discourse_replies_by_number_and_quotes_by_name():
    quote = '<aside class="quote"><div class="title">ann:</div><blockquote><p>hi</p></blockquote></aside>'
    posts = [
        {"id": 50, "username": "ann", "cooked": "<p>hi</p>", "post_number": 1, "topic_id": 7},
        {"id": 51, "username": "bo", "cooked": f"{quote}<p>yo</p>", "post_number": 2, "topic_id": 7}
        | {"reply_to_post_number": 1},
    ]
    staged = document({"id": 7, "title": "Pots", "post_stream": {"posts": posts}}, community="tea")
    assert fields(staged, "parent_id", "body") == [("t3_tea:7", "hi"), ("t1_tea:7/1", "> hi\n\nyo")]


def test_stack_exchange_numbers_posts_and_comments_apart():
    def dump(*rows):
        rows = (f'<row {row} Score="0" CreationDate="2019-05-04T10:00:00.047" />' for row in rows)
        return table('<?xml version="1.0"?>', "<rows>", *rows, "</rows>", name="a.xml", community="tea")

    comments = dump('Id="2" PostId="1" Text="a &lt;b&gt; tag" UserId="7"')
    assert fields(comments, "id", "parent_id", "body") == [("tea:2", "t3_tea:1", "a <b> tag")]
    posts = dump(
        'Id="1" PostTypeId="1" Title="Why?"', 'Id="2" PostTypeId="2" ParentId="1" Body="&lt;p&gt;So"'
    )
    assert fields(posts, "id", "parent_id", "body") == [("tea:answer/2", "t3_tea:1", "So")]
    assert posts.receipt.filtered == {"post": 1}


def test_hacker_news():
    def item(number, **more):
        return {
            "id": number,
            "created_at_i": MAY_2019,
            "type": "comment",
            "author": "ann",
            "story_id": 1,
        } | more

    reply = item(3, parent_id=2, text="&gt; hi<p>yo", children=[])
    story = item(
        1, type="story", title="Pots", text=None, children=[item(2, parent_id=1, text="hi", children=[reply])]
    )
    assert fields(document(story), "parent_id", "body") == [
        ("t3_hackernews:1", "hi"),
        ("t1_hackernews:2", "> hi\n\nyo"),
    ]
    own_api = [{"id": 2, "type": "comment", "time": MAY_2019, "parent": 1}] * 2
    staged = Staged(
        [own_api[0] | {"by": "bo", "text": "it&#x27;s", "kids": [3]}, own_api[1] | {"deleted": True}]
    )
    assert fields(staged, "author_id", "body", "body_state") == [
        (BO, "it's", "text"),
        (None, None, "deleted"),
    ]


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("one<p>two<br>three", "one\n\ntwo\nthree"),
        ('<p><span>@<b>tea</b></span> <a href="https://example.org">pots</a></p>', "@tea pots"),
        (
            "<p>&amp;lt; is <code>&lt;</code></p><pre><code>x = 1</code></pre>",
            "&lt; is `<`\n\n```\nx = 1\n```",
        ),
        ("<blockquote>a<blockquote>b</blockquote></blockquote>c", "> a\n> \n> > b\n\nc"),
        ("&quot;a&quot; <b and c> d <3 x.org/?a=1&copy=2", '"a" <b and c> d <3 x.org/?a=1&copy=2'),
    ],
)
def test_html_becomes_text(given, stored):
    assert Staged([{"board": "tea", "text": given}]).column("body") == [stored]


def test_reddits_markdown_may_speak_of_tags():
    assert Staged(as_lines([comment(body="use <br> &#39;")])).column("body") == ["use <br> &#39;"]
    assert table("subreddit,body", "cats,use <br>", "cats,<p>hi</p>").column("body") == ["use <br>", "hi"]


@pytest.mark.parametrize(
    ("folder", "kept"),
    {
        "archives": [6] * 4,
        "bare-parent-post-id": [6],
        "chat-exports": [3, 3],
        "data-row-as-header": [6],
        "gdpr-export": [3],
        "ids-per-thread": [6, 6],
        "nested-comments": [3, 3],
        "pandas-default-json": [6],
        "partitioned-parquet": [3, 3],
        "post-columns-win": [6],
        "posts-with-body-column": [0],
        "reddit-listing": [3],
        "spark-csv": [3],
        "stackexchange-xml": [3],
    }.items(),
)
def test_the_shared_exports_give_their_comments(shared_data, folder, kept):
    files = sorted(path for path in (shared_data / "exports" / folder).rglob("*") if path.is_file())
    assert [len(set(Staged(file, community="tea").column("id"))) for file in files] == kept
