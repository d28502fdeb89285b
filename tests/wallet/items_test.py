"""Posting, feeds, evidence and purging."""

import json
import shutil
import subprocess
import unittest
from pathlib import Path

from wallet_harness import ENVIRONMENT, ROOT, Node, ProgramTest, run, set_values, wait_until, wire_id

RSS = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE rss [<!ENTITY secret SYSTEM "secret.txt">]>
<rss version="2.0"><channel><link>https://example.org/news/</link>
<item><title>Caf\u00e9 &amp;amp; \u201cbar\u201d
   reopen</title><link> ../a?x=1&amp;y=2 </link>
  <description><![CDATA[
<table><math><td><mi><select></table><p title="a>b">One<script>bad()</script><!-- <i> --></p>
<p>t<b>w</b>o&nbsp;&eacute;</p>]]></description></item>
<item><title>Why &lt;b&gt; is bad &secret;</title><link>javascript:bad()</link></item>
<item><guid>https://example.org/b</guid><description>No title here</description></item>
<item><title>AT&amp;T says 1 &lt; 2</title></item>
</channel></rss>"""
ATOM = """<a:feed xmlns:a="http://www.w3.org/2005/Atom" xml:base="https://example.org/x/"><a:entry>
<a:title type="xhtml"><div>A <em>bold</em> plan</div></a:title><a:summary>1 &lt;b&gt; 2</a:summary>
<a:link rel="self" href="/self"/><a:link href="plan"/></a:entry></a:feed>"""


def files_holding(folder: Path, text: str) -> list[str]:
    found = []
    for file in folder.rglob("*"):
        try:
            if file.is_file() and text.encode() in file.read_bytes():
                found.append(str(file))
        except FileNotFoundError:
            continue
    return found


class Items(ProgramTest):
    def documents_of(self, node: Node, content: bytes) -> list[list[str]]:
        (self.scratch / "feed").write_bytes(content)
        posted = node.json("post", "--feed", self.scratch / "feed")["items"]
        shown = [node.json("item", item["id"]) for item in posted]
        return [[item["title"], item["url"], item["summary"]] for item in shown]

    def test_feeds_become_plain_text_in_any_encoding(self) -> None:
        node = self.chain().start()
        expected = [
            ["Caf\u00e9 & \u201cbar\u201d reopen", "https://example.org/a?x=1&y=2", "One two \u00e9"],
            ["No title here", "https://example.org/b", ""],
            ["AT&T says 1 < 2", "", ""],
        ]
        for declared, codec in [("ISO-8859-1", "cp1252"), ("UTF-8", "utf-8-sig"), ("UTF-16", "utf-16")]:
            self.assertEqual(self.documents_of(node, RSS.format(declared).encode(codec)), expected, codec)
        self.assertIn("Skipping entry 2", run("post", "--feed", self.scratch / "feed", *node.words).stderr)
        self.assertEqual(
            self.documents_of(node, ATOM.encode()), [["A bold plan", "https://example.org/x/plan", "1 <b> 2"]]
        )
        for content, cause in [(ATOM[:-9], "not sound XML"), ("<html/>", "not RSS"), ("{", "JSON"), ("", "empty")]:
            (self.scratch / "feed").write_text(content)
            self.assertIn(cause, node.failure("post", "--feed", self.scratch / "feed"))

    def test_every_entry_of_real_feeds_is_read(self) -> None:
        folder = ROOT.parent / "shared/data/feeds"
        if not folder.exists():
            self.skipTest(f"{folder} is absent: public data is kept outside the repository")
        node = self.chain().start()
        for feed in folder.iterdir():
            content = feed.read_bytes()
            closings = content.count(b"</item>") + content.count(b"</entry>")
            entries = len(json.loads(content)["items"]) if feed.suffix == ".json" else closings
            items = node.json("post", "--feed", feed)["items"]
            self.assertEqual(len(items), entries, feed)
            for item in items:
                self.assertNotRegex(item["title"], r"</|&\w+;|\ufffd")
                self.assertRegex(item["url"], r"^https?://")

    def test_a_link_that_is_there_keeps_its_item_and_shows_its_evidence(self) -> None:
        node = self.chain().start()
        first = node.json("post", "--title", "Bridge reopens", "--url", "https://example.org/bridge")["items"][0]
        variant = ("post", "--title", "Bridge open!", "--url", "https://www.example.org/bridge?utm_source=mail")
        offered = node.json(*variant)
        self.assertEqual((offered["tx"], offered["items"]), (None, [first | {"existing": True}]))
        self.assertNotEqual(node.json(*variant, "--again")["items"][0]["id"], first["id"])

        [denial] = node.post("Bridge \x1b[2J still shut")
        node.json("vote", first["id"], denial, "opposes")
        opposing = node.json("item", first["id"])["evidence"]["opposing"]["items"]
        self.assertEqual([(each["id"], each["opposes"]) for each in opposing], [(denial, 1)])
        self.assertIn("Bridge \\u001b[2J still shut", node.text("item", first["id"]))

    def test_an_id_is_what_ipfs_gives_the_same_bytes(self) -> None:
        if not shutil.which("ipfs"):
            self.skipTest("needs `ipfs` from kubo on the PATH")
        node = self.chain().start()
        environment = {**ENVIRONMENT, "IPFS_PATH": str(self.scratch / "ipfs"), "IPFS_TELEMETRY": "off"}
        subprocess.run(["ipfs", "init", "--profile", "test"], env=environment, check=True, capture_output=True)
        for item in node.post("a", '\u041c\u043e\u0441\u0442 "x"', "long " * 1630):
            adding = ["ipfs", "--offline", "add", "--quiet", "--only-hash", "--cid-version", "1"]
            document = node.text("item", item, "--raw").encode()
            self.assertEqual(subprocess.check_output(adding, input=document, env=environment).decode().strip(), item)

    def test_a_purged_item_leaves_every_answer_and_the_disk_and_stays_away(self) -> None:
        origin = self.chain().start()
        node = Node(self, "follower", "--genesis", origin.path / "genesis.toml", "--peer", origin.made["peer"]).start()
        old, kept = origin.post("Unlawful zqxjkvold", "Harmless zqxjkvkept")
        wait_until(lambda: run("item", old, *node.words).returncode == 0)
        # A restart moves that document from the log into a table, and the next stays in the log.
        node.kill()
        node.start()
        [new] = origin.post("Unlawful zqxjkvnew")
        origin.json("vote", old, kept, "supports")
        wait_until(lambda: node.call("Reader/SearchStories", query="zqxjkvnew").get("stories"))
        self.assertTrue(files_holding(node.path, "zqxjkvold") and files_holding(node.path, "zqxjkvnew"))
        self.assertIn("code", node.call("ModerationOperator/PurgeItems", ids=[wire_id(kept)]))

        self.assertEqual(node.json("purge", old, new), {"denied": 2, "erased": 2, "scrubbed": True})
        for restarted in (False, True):
            document = origin.call("Node/GetItem", id=wire_id(old))["document"]
            node.call("Node/Submit", documents=[document])
            # By the time a later document has come from the peer, the purged ones would have too.
            [later] = origin.post(f"Later {restarted}")
            wait_until(lambda: run("item", later, *node.words).returncode == 0)  # noqa: B023
            self.assertIn("does not hold its text", node.failure("item", old))
            self.assertEqual(node.json("item", kept)["evidence"]["supporting"]["items"], [])
            self.assertEqual(node.call("Reader/SearchStories", query="unlawful")["stories"], [])
            self.assertNotIn("Unlawful", str(node.call("Reader/ListStories")))
            node.json("export", node.path / f"export-{restarted}")
            self.assertEqual(files_holding(node.path, "zqxjkvold") + files_holding(node.path, "zqxjkvnew"), [])
            self.assertTrue(files_holding(node.path / f"export-{restarted}", "zqxjkvkept"))
            node.kill()
            node.start()

        height = str(node.json("status")["height"])
        self.assertEqual(node.json("block", height)["state_root"], origin.json("block", height)["state_root"])
        self.assertEqual(node.json("relation", old, kept)["supports"], 1)
        self.assertEqual(node.json("allow", old), {"allowed": 1})
        self.assertEqual(node.json("denied")["items"], [new])
        wait_until(lambda: node.call("Reader/SearchStories", query="zqxjkvold").get("stories"))

    def test_a_purge_does_not_wait_for_an_epoch_of_scores_to_end(self) -> None:
        node = Node(self, "node")
        set_values(node.path / "genesis.toml", block_interval_ms=200)
        [item] = node.start().post("Unlawful")
        self.assertTrue(node.json("purge", item)["scrubbed"])
        self.assertLess(node.json("status")["height"], 264)


if __name__ == "__main__":
    unittest.main()
