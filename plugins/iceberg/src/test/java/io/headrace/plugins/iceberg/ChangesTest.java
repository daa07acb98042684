package io.headrace.plugins.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Lake;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangesTest extends LakeTest {
    private static final String UNSENT = "'__debezium_unavailable_value'";

    @Test
    void changesAreAppliedWithPositionDeletesThatOtherReadersObey() throws IOException {
        start(", maintain: false");
        sendTo(
                DEBEZIUM,
                IntStream.rangeClosed(1, 4)
                        .mapToObj(id -> change('c', "null", "{'id':" + id + ",'n':0,'large':'l" + id + "'}"))
                        .toArray(String[]::new));
        sendTo(
                DEBEZIUM,
                change('u', "{'id':1}", "{'id':1,'n':1,'large':" + UNSENT + "}"),
                change('u', "{'id':2}", "{'id':20,'n':2,'large':" + UNSENT + "}"),
                change('u', "{'id':20}", "{'id':21,'n':null,'large':" + UNSENT + "}"),
                change('d', "{'id':3}", "null"));

        assertRows(
                "t", "{'id':1,'n':1,'large':'l1'}", "{'id':21,'n':null,'large':'l2'}", "{'id':4,'n':0,'large':'l4'}");
        assertThat(Lake.texts(lake.ask("t", "polars_rows(table)"))).containsExactlyInAnyOrderElementsOf(lake.rows("t"));
        assertThat(Lake.texts(lake.ask("t", "[file.content.name for file in delete_files(table)]")))
                .containsExactly("POSITION_DELETES");

        sendTo(DEBEZIUM, change('t', "null", "null"), change('c', "null", "{'id':1}"));
        assertRows("t", "{'id':1,'n':null,'large':null}");
    }

    /** Each round is a commit, and some are followed by a restart, with or without the index. */
    @ParameterizedTest
    @ValueSource(strings = {"", ", partitionBy: ['bucket(3, n)']", ", mode: history, table: t"})
    void randomChangesLeaveTheRowsThatAMapWouldHave(String keys) throws IOException {
        Random random = new Random(21);
        Map<Integer, List<Integer>> model = new TreeMap<>();
        start(keys);
        for (int round = 0; round < 24; round++) {
            List<String> changes = new ArrayList<>();
            for (int i = 0; i < (round == 0 ? 300 : 12); i++) {
                int id = random.nextInt(200);
                int to = random.nextInt(4) == 0 ? 200 + random.nextInt(200) : id;
                int n = random.nextInt(100);
                List<Integer> old = model.remove(id);
                if (old == null) {
                    model.put(id, List.of(n, round));
                    changes.add(change('c', "null", "{'id':'k%d','n':%d,'born':%d}".formatted(id, n, round)));
                } else if (random.nextInt(4) == 0) {
                    changes.add(change('d', "{'id':'k" + id + "'}", "null"));
                } else {
                    model.put(to, List.of(n, old.get(1)));
                    changes.add(change('u', "{'id':'k" + id + "'}", "{'id':'k%d','n':%d}".formatted(to, n)));
                }
            }
            sendTo(DEBEZIUM, changes.toArray(String[]::new));
            if (round % 6 == 5) {
                server.stop();
                if (round % 12 == 5) {
                    IoUtil.delete(server.data().resolve("cache").toFile(), false);
                }
                start(keys);
            }
        }

        assertThat(
                        Lake.texts(
                                lake.ask(
                                        "t",
                                        "['%(id)s %(n)s %(born)s' % row for row in polars_rows(table) if row.get('header__valid_to') is None]")))
                .containsExactlyInAnyOrderElementsOf(model.entrySet().stream()
                        .map(row -> "k" + row.getKey() + " " + row.getValue().get(0) + " "
                                + row.getValue().get(1))
                        .toList());
    }

    @Test
    void aTableWithoutAKeyLosesOneRowThatEqualsTheOldOne() throws IOException {
        start("");
        String keyless = "t?envelope=debezium";
        sendTo(
                keyless,
                change('c', "null", "{'a':1,'b':'x'}"),
                change('c', "null", "{'a':1,'b':'x'}"),
                change('c', "null", "{'a':2,'b':null}"));
        sendTo(
                keyless,
                change('d', "{'a':1,'b':'x'}", "null"),
                change('u', "{'a':2,'b':null}", "{'a':3,'b':'y'}"),
                change('u', "{'a':3,'b':'y'}", "{'a':4,'b':" + UNSENT + "}"),
                change('d', "{'a':9,'b':'later'}", "null"),
                change('c', "null", "{'a':9,'b':'later'}"));

        assertRows("t", "{'a':1,'b':'x'}", "{'a':4,'b':'y'}", "{'a':9,'b':'later'}");
    }

    @Test
    void plainRecordsWithKeysReplaceTheirRows() throws IOException {
        start(", keys: [a, b]");
        send("{'a':1,'b':'x','n':1}", "{'a':1,'b':'y','n':2}");
        send("{'a':1,'b':'x','n':3}", "{'a':1,'n':4}");

        assertRows("t", "{'a':1,'b':'x','n':3}", "{'a':1,'b':'y','n':2}");
        assertThat(server.errorCodes("f")).containsExactly("KEY_MISSING");
    }

    @Test
    void keysThatTheTableAlreadyRepeatsStopTheFlow() throws IOException {
        start("");
        send("{'id':7}", "{'id':7}");
        start(", keys: [id]");
        server.post("t", "{\"id\":8}");

        assertThat(server.awaitState("f", "stopped")).contains("KEY_REPEATED", "'7'");
    }

    @Test
    void aChangeTableHasEveryChangeWithItsHeaders() throws IOException {
        start(", mode: append");
        sendTo(
                DEBEZIUM,
                change('c', "null", "{'id':1,'n':1}"),
                change('u', "{'id':1}", "{'id':1,'n':2}"),
                change('d', "{'id':1}", "null"),
                change('t', "null", "null"));

        assertThat(lake.columns("t__ct"))
                .containsExactly(
                        "header__change_seq: string",
                        "header__change_oper: string",
                        "header__stream_position: string",
                        "header__operation: string",
                        "header__transaction_id: string",
                        "header__timestamp: timestamptz",
                        "id: long",
                        "n: long");
        assertThat(
                        Lake.texts(
                                lake.ask(
                                        "t__ct",
                                        "['%(header__change_oper)s %(id)s %(n)s' % row for row in sorted(rows(table), key=lambda row: row['header__change_seq'])]")))
                .containsExactly("I 1 1", "U 1 2", "D 1 None", "T None None");
    }

    @Test
    void aHistoryHasEveryVersionAndARewindReopensTheEndedOnes() throws IOException {
        String versions =
                "['%s-%s %s %s %s' % (row['header__valid_from'].second, row['header__valid_to'] and row['header__valid_to'].second, row['id'], row['n'], row['large']) for row in rows(table)]";
        start(", mode: history");
        sendTo(
                DEBEZIUM,
                at(1, change('c', "null", "{'id':1,'n':1,'large':'l'}")),
                at(2, change('u', "{'id':1}", "{'id':1,'n':2}")));
        sendTo(
                DEBEZIUM,
                at(3, change('u', "{'id':1}", "{'id':2,'n':3}")),
                at(4, change('d', "{'id':2}", "null")),
                at(5, change('c', "null", "{'id':3}")),
                at(6, change('t', "null", "null")));
        List<String> expected = List.of("1-2 1 1 l", "2-3 1 2 l", "3-4 2 3 l", "5-6 3 None None");
        assertThat(Lake.texts(lake.ask("t__history", versions))).containsExactlyInAnyOrderElementsOf(expected);

        server.control("f/rewind?replace=true&to=2");
        server.awaitDelivered("f");
        assertThat(Lake.texts(lake.ask("t__history", versions))).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void aChangeThatDoesNotFitStopsItsTableBeforeItsTransactionAndNoOtherTable() throws IOException {
        start("");
        sendTo(DEBEZIUM, change('c', "null", "{'id':1,'n':1}"));
        sendTo(
                DEBEZIUM,
                Stream.of(
                                change('c', "null", "{'id':2,'n':2}"),
                                change('c', "null", "{'id':3,'n':'three'}"),
                                change('c', "null", "{'id':4}").replace("'table':'t'", "'table':'other'"))
                        .map(message -> message.replace("'source':{", "'source':{'txId':9,"))
                        .toArray(String[]::new));
        sendTo(DEBEZIUM, change('c', "null", "{'id':5,'n':5}"));

        assertRows("t", "{'id':1,'n':1}");
        assertRows("other", "{'id':4}");
        assertThat(server.get("/v1/status").body())
                .contains("t is stopped", "SCHEMA_MISMATCH", "headrace flow rewind f --to 2 --replace");

        start(", unfitValues: nullify");
        server.control("f/rewind?replace=true&to=2");
        lake.awaitRows("t", "{'id':1,'n':1}", "{'id':2,'n':2}", "{'id':3,'n':null}", "{'id':5,'n':5}");
    }

    private static String at(int second, String message) {
        return message.replace("'source':{", "'source':{'ts_ms':" + (1_800_000_000_000L + 1000L * second) + ",");
    }
}
