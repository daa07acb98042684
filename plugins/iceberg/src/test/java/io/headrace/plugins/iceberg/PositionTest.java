package io.headrace.plugins.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.net.URLEncoder;
import org.agrona.IoUtil;
import org.junit.jupiter.api.Test;

class PositionTest extends LakeTest {
    @Test
    void aRewindReplacesARangeWithinFilesThatHaveBeenMerged() throws IOException {
        start("");
        for (int n = 1; n <= 8; n++) {
            send("{'n':" + n + "}");
        }
        assertThat(count("len(data_files(table))")).isLessThan(8);
        start("{type: expression, fields: {/n: \"${record:value('/n') * 10}\"}}", "");

        assertThat(server.control("f/rewind?replace=true&to=4").body())
                .contains("removes the rows that default.t got after sequence 3");
        server.awaitDelivered("f");
        assertThat(Subject.numbers(lake.rows("t"))).containsExactlyInAnyOrder(1, 2, 3, 40, 50, 60, 70, 80);
    }

    @Test
    void aRewindOverUpdatesAppliesThemAgainAndLosesNoUnsentValue() throws IOException {
        start("");
        sendTo(DEBEZIUM, change('c', "null", "{'id':1,'n':1,'large':'l'}"), change('u', "{'id':1}", "{'id':1,'n':2}"));

        assertThat(server.control("f/rewind?replace=true&to=2").body()).contains("again by key");
        server.awaitDelivered("f");
        assertRows("t", "{'id':1,'n':2,'large':'l'}");
    }

    @Test
    void aRewindSaysSoIfAnotherProgramHasRewrittenTheFiles() throws IOException {
        start("");
        send("{'n':1}", "{'n':2}");
        lake.ask("t", "table.overwrite(arrow(table, rows(table)))");
        assertThat(server.control("f/rewind?replace=true&to=2&dryRun=true").body())
                .contains("another program has rewritten its files");

        send("{'n':3}");
        assertThat(server.control("f/rewind?replace=true&to=2&dryRun=true").body())
                .contains("another program has rewritten its files");
        assertThat(server.control("f/rewind?replace=true&to=3&dryRun=true").body())
                .contains("removes the rows");
    }

    @Test
    void aWipedJournalIsRefusedUntilTheOperatorRewinds() throws IOException {
        start("");
        send("{'n':1}", "{'n':2}");
        server.stop();
        IoUtil.delete(server.data().toFile(), false);
        start("");
        server.post("t", "{\"n\":3}");
        assertThat(server.awaitState("f", "stopped")).contains("TABLE_AHEAD", "headrace flow rewind f");

        server.control("f/rewind?replace=true&to=earliest");
        server.control("f/resume");
        lake.awaitRows("t", "{'n':1}", "{'n':2}", "{'n':3}");
        server.control("f/rewind?replace=true&to=earliest");
        send("{'n':4}");
        assertRows("t", "{'n':1}", "{'n':2}", "{'n':3}", "{'n':4}");
    }

    @Test
    void aWriterWhosePositionHasMovedCannotCommit() throws IOException {
        start("");
        send("{'n':1}");
        String property = "'headrace.state.f.iceberg'";
        lake.ask(
                "t",
                "table.transaction().set_properties({%s: table.properties[%1$s].replace('\"seq\":1', '\"seq\":900')}).commit_transaction().name()"
                        .formatted(property));
        server.post("t", "{\"n\":2}");

        assertThat(server.awaitState("f", "stopped")).contains("up to sequence 900");
        assertRows("t", "{'n':1}");
    }

    @Test
    void anEraseNamesTheTablesThatHeldTheRecord() throws IOException {
        start(", keys: [id], table: \"${record:value('/to')}\"");
        send("{'to':'a','id':1,'name':'x'}", "{'to':'b','id':1,'name':'y'}");
        send("{'to':'a','id':1,'name':'z'}");

        JsonNode answer = server.call(
                        "admin",
                        "POST",
                        "/v1/erase?where=" + URLEncoder.encode("record:value('/name') == 'x'", UTF_8),
                        new byte[0])
                .json();
        assertThat(answer.findValue("tables")).as("%s", answer).hasToString("[\"default.a\"]");
    }
}
