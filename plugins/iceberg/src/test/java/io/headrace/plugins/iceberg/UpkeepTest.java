package io.headrace.plugins.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Db;
import io.headrace.rig.Lake;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UpkeepTest extends LakeTest {
    private static final String BRIEF_HISTORY = ", tableProperties: {history.expire.max-snapshot-age-ms: '1'}";

    @Test
    void smallFilesAndDeletesAreMergedAndOldSnapshotsGoWithTheirFiles() throws IOException {
        start(", keys: [id]" + BRIEF_HISTORY);
        send(IntStream.range(0, 1000).mapToObj(id -> "{'id':" + id + ",'n':-1}").toArray(String[]::new));
        for (int i = 0; i < 30; i++) {
            send("{'id':" + i + ",'n':" + i + "}");
        }

        assertThat(count("len(data_files(table))")).isLessThan(6);
        assertThat(count("len(delete_files(table))")).isLessThan(6);
        assertThat(count("sum(row['n'] for row in rows(table))")).isEqualTo(29 * 30 / 2 - 970);
        await().atMost(Duration.ofMinutes(1)).until(() -> count("len(table.snapshots())") == 1);
        start(", keys: [id]");
        assertThat(filesOnDisk())
                .containsExactlyInAnyOrderElementsOf(Lake.texts(lake.ask("t", "referenced_files(table)")));

        send("{'id':1000,'n':0}");
        assertThat(count("len(rows(table))")).isEqualTo(1001);
    }

    @Test
    void theIndexIsBuiltAgainWhenAnotherProgramHasRewrittenOrRolledBackTheTable() throws IOException {
        start(", keys: [id], maintain: false");
        send("{'id':1,'n':1}", "{'id':2,'n':1}", "{'id':3,'n':1}");
        lake.ask("t", "table.overwrite(arrow(table, [{'id': 4, 'n': 0}] + rows(table)))");
        send("{'id':2,'n':2}", "{'id':4,'n':2}");
        assertRows("t", "{'id':1,'n':1}", "{'id':2,'n':2}", "{'id':3,'n':1}", "{'id':4,'n':2}");

        lake.ask(
                "t",
                "table.manage_snapshots().rollback_to_snapshot(table.current_snapshot().parent_snapshot_id).commit()");
        send("{'id':2,'n':3}");
        assertRows("t", "{'id':1,'n':1}", "{'id':2,'n':3}", "{'id':3,'n':1}", "{'id':4,'n':0}");
    }

    @Test
    void aCommitThatFailsLeavesNoFilesAndThoseOfOtherWritersStay() throws Exception {
        start("");
        send("{'n':1}");
        Path foreign = Files.writeString(server.folder().resolve("lake/default/t/data/being-written.parquet"), "");
        Db catalog = Db.sqlite(server.folder().resolve("lake/catalog.db"));
        catalog.run(
                "CREATE TRIGGER outage BEFORE UPDATE ON iceberg_tables BEGIN SELECT RAISE(FAIL, 'out of order'); END");
        int before = filesOnDisk().size();
        server.post("t", "{\"n\":2}");
        assertThat(server.awaitState("f", "retrying")).contains("catalog.db", "out of order");
        assertThat(filesOnDisk()).hasSizeGreaterThan(before);

        catalog.run("DROP TRIGGER outage");
        server.awaitDelivered("f");
        assertRows("t", "{'n':1}", "{'n':2}");
        assertThat(filesOnDisk())
                .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                Lake.texts(lake.ask("t", "referenced_files(table)")).stream(),
                                Stream.of(foreign.toString()))
                        .toList());
    }

    @Test
    void aTableThatHasCommittedGetsNothingTwiceWhenAnotherHasNot() throws Exception {
        start(", table: \"${record:value('/to')}\"");
        send("{'to':'a'}", "{'to':'b'}");
        Db catalog = Db.sqlite(server.folder().resolve("lake/catalog.db"));
        catalog.run(
                "CREATE TRIGGER outage BEFORE UPDATE ON iceberg_tables WHEN old.table_name = 'b' BEGIN SELECT RAISE(FAIL, 'out of order'); END");
        server.post("t", "{\"to\":\"a\"} {\"to\":\"b\"}");
        server.awaitState("f", "retrying");
        assertThat(lake.rows("a")).hasSize(2);

        catalog.run("DROP TRIGGER outage");
        server.awaitDelivered("f");
        assertThat(lake.rows("a")).hasSize(2);
        assertThat(lake.rows("b")).hasSize(2);
    }

    @Test
    void twoFlowsAppendToOneTable() throws IOException {
        String target = "targets: [{" + lake.keys() + ", table: t, commitInterval: 1ms}]";
        server.start("flows: {f: {from: t, " + target + "}, g: {from: t, " + target + "}}");
        for (int n = 0; n < 8; n++) {
            send("{'n':" + n + "}");
            server.awaitDelivered("g");
        }
        server.control("g/rewind?replace=true&to=earliest");
        server.awaitDelivered("g");

        assertThat(Subject.numbers(lake.rows("t")))
                .isEqualTo(IntStream.range(0, 16).mapToObj(i -> i / 2).toList());
    }
}
