package io.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headrace.core.Engine;
import io.headrace.server.config.ConfigLoader;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Stateful stages in a running flow: what they emit does not depend on restarts, rewinds or redrives. */
class StateTest {
    private static final String DEDUPE = "{type: dedupe, key: \"${record:value('/id')}\", within: 1h%s}";
    private static final String LOOKUP =
            "{type: lookup, key: \"${record:value('/id')}\", into: /u, stream: users, streamKey: \"${record:value('/id')}\"}";
    private static final String OUT = "{id: out, type: stream, stream: out}";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void aLookupSeesEachRowAsOfItsRecordWhereverTheFlowStartsAndAfterARewind() throws IOException {
        server.start().post("users", "{\"id\":1,\"v\":1}");
        server.post("in", "{\"id\":1,\"early\":true}");
        server.start(flow("start: latest,", LOOKUP, OUT)).post("in", "{\"id\":1}");
        server.post("users", "{\"id\":1,\"v\":2}{\"name\":\"no key\"}");
        server.post("in", "{\"id\":1}{\"id\":2}");
        String[] joined = {
            "{\"id\":1,\"u\":{\"id\":1,\"v\":1}}", "{\"id\":1,\"u\":{\"id\":1,\"v\":2}}", "{\"id\":2,\"u\":null}"
        };
        server.awaitValues("out", joined);
        assertThat(server.flow("f").get("warning").asText()).contains("stream 'users'", "streamKey is null");

        server.post("users", "{\"id\":2}");
        server.settle("f");
        server.control("f/rewind?to=3");
        server.awaitValues("out", Stream.of(joined, joined).flatMap(Stream::of).toArray(String[]::new));
    }

    @Test
    void aNewTargetGetsWhatTheFirstDidAndDeletedStateIsRebuilt() throws IOException {
        server.start(flow("", DEDUPE.formatted(""), OUT)).post("in", ids(1, 2, 1));
        server.settle("f");
        server.start(flow("", DEDUPE.formatted(""), OUT + ", {id: late, type: stream, stream: late}"))
                .post("in", ids(2, 3));
        server.awaitValues("late", each(1, 2, 3));
        server.stop();
        IoUtil.delete(server.data().resolve("state").toFile(), false);
        server.start(flow("", DEDUPE.formatted(""), OUT)).post("in", ids(3, 1, 4));
        server.awaitValues("out", each(1, 2, 3, 4));
    }

    @Test
    void aChangedStageGetsTheStateThatItWouldHaveHad() throws IOException {
        server.start(flow("", DEDUPE.formatted(""), OUT)).post("in", "{\"id\":1,\"other\":2}");
        server.settle("f");
        server.start(flow("", DEDUPE.formatted("").replace("/id", "/other"), OUT))
                .post("in", "{\"other\":2}{\"other\":1}");
        server.awaitValues("out", "{\"id\":1,\"other\":2}", "{\"other\":1}");
    }

    @Test
    void aChangedWindowStopsTheFlowUntilARewindHasCountedEverythingAnew() throws IOException {
        String minutes = flow(
                "",
                "{type: aggregate, window: 1m, time: \"${record:value('/at')}\", count: n}, {type: keep, fields: /n}",
                OUT);
        server.start(minutes).post("in", at("09:00:01"));
        server.settle("f");
        closeWindows();
        server.start(minutes).post("in", at("09:07:00") + at("09:09:00"));
        server.awaitValues("out", "{\"n\":1}", "{\"n\":1}");

        server.start(minutes.replace("1m", "1h"));

        assertThat(server.awaitState("f", "stopped")).contains("stage 'aggregate'", "rewind f --to earliest");
        assertThat(server.control("f/rewind?to=earliest").status()).isEqualTo(200);
        server.post("in", at("11:00:00"));
        server.awaitValues("out", "{\"n\":1}", "{\"n\":1}", "{\"n\":3}");
    }

    @Test
    void aShorterLatenessLosesNoOpenWindow() throws IOException {
        String patient = flow(
                "",
                "{type: aggregate, window: 1m, lateness: 1h, time: \"${record:value('/at')}\", count: n}, {type: keep, fields: /n}",
                OUT);
        server.start(patient).post("in", at("09:00:01") + at("09:00:02") + at("09:05:00"));
        server.settle("f");

        server.start(patient.replace("1h", "1s")).post("in", at("09:05:01"));

        server.awaitValues("out", "{\"n\":2}");
    }

    private static String at(String time) {
        return "{\"at\":\"2020-05-04T" + time + "Z\"}";
    }

    @Test
    void aRedriveNeitherTakesARecordForItsOwnRepeatNorCountsItsCopyAgain() throws IOException {
        String stages = DEDUPE.formatted(", repeats: again")
                + ", {type: route, lanes: {all: true, counted: true}}, {type: aggregate, lane: counted, session: 1h, count: n}";
        String targets =
                "{id: out, type: stream, stream: out, lane: all%s}, {id: again, type: stream, stream: again, lane: again%<s}, {id: n, type: stream, stream: n, lane: counted%<s}";
        server.start(flow("", stages, targets.formatted(", requiredFields: /none")))
                .post("in", ids(1, 1, 2));
        await().until(() -> server.errorCodes("f").size() == 3);
        server.start(flow("", stages, targets.formatted(""))).control("f/redrive");
        server.awaitValues("out", each(1, 2));
        server.awaitValues("again", each(1));

        server.startHeld(flow("", stages, targets.formatted(", requiredFields: /none")));
        closeWindows();
        server.start(flow("", stages, targets.formatted("")));
        assertThat(server.values("errors.f").get(3)).endsWith("\"n\":2}");
        server.control("f/redrive");
        server.awaitValues("n", server.values("errors.f").get(3));
        assertThat(server.values("out")).hasSize(2);
    }

    @Test
    void aQuietWindowClosesByATickAndARewindClosesItAtTheSamePlace() throws IOException {
        String stage =
                "{type: aggregate, window: 1s, lateness: 0s, time: \"${record:value('/t')}\", count: n, late: late}";
        String record = "{\"t\":\"2020-01-01T00:00:00.9Z\"}";
        String window = "{\"windowStart\":\"2020-01-01T00:00:00Z\",\"windowEnd\":\"2020-01-01T00:00:01Z\",\"n\":2}";
        server.start(flow("", stage, OUT + ", {id: late, type: stream, stream: late, lane: late}"))
                .post("in", record + record);
        server.awaitValues("out", window);
        server.post("in", record);
        server.awaitValues("late", record);
        server.control("f/rewind?to=earliest");
        server.awaitValues("late", record, record);
        server.awaitValues("out", window, window);
    }

    @Test
    void aRunWithOnceLeavesWindowsOpenUntilItIsToldToCloseThemAll() throws IOException {
        String config = flow("", "{type: aggregate, session: 1h, by: {id: \"${record:value('/id')}\"}}", OUT);
        server.startHeld(config).post("in", ids(IntStream.range(0, 25_000).toArray()));
        assertThat(server.drain()).isTrue();
        assertThat(server.startHeld(config).values("out")).isEmpty();
        closeWindows();
        assertThat(server.startHeld(config).values("out")).hasSize(25_000);
    }

    @Test
    void skippedRecordsStayOutOfTheStateUntilARewindGoesBackBeforeThem() throws IOException {
        server.start(flow("", DEDUPE.formatted(""), OUT)).control("f/pause");
        server.post("in", ids(1));
        server.control("f/rewind?to=latest&skip=true");
        server.post("in", "{\"id\":1,\"second\":true}");
        server.control("f/resume");
        server.awaitValues("out", "{\"id\":1,\"second\":true}");
        server.control("f/rewind?to=earliest");
        server.awaitValues("out", "{\"id\":1,\"second\":true}", "{\"id\":1}");
    }

    @Test
    void aFlowWhoseStateOutgrowsItsBoundStopsAndLosesNothing() throws IOException {
        server.start(flow("state: {maxBytes: 2KiB, snapshotInterval: 1ms},", DEDUPE.formatted(""), OUT));
        int[] many = IntStream.range(0, 2000).toArray();
        server.post("in", ids(many));
        assertThat(server.awaitState("f", "stopped")).contains("state.maxBytes");
        server.start(flow("", DEDUPE.formatted(""), OUT)).awaitValues("out", each(many));
    }

    @Test
    void theConfigCheckRefusesWhatWouldLoseRecords() {
        assertThatThrownBy(() -> server.start(flow("", DEDUPE.formatted(", repeats: again"), OUT)))
                .hasMessageContaining("no stage or target has 'lane: again'");
        assertThatThrownBy(() -> server.start(flow("maxLag: 1h,", DEDUPE.formatted(""), OUT)))
                .hasMessageContaining("Remove maxLag");
    }

    private void closeWindows() throws IOException {
        server.stop();
        try (Engine engine = Server.openEngine(
                ConfigLoader.loadWith(server.config(), List.of()), server.disk, InstantSource.system())) {
            assertThat(engine.drain(true)).isTrue();
        }
    }

    static String flow(String keys, String stages, String targets) {
        return "flows: {f: {from: in, " + keys + " stages: [" + stages + "], targets: [" + targets + "]}}";
    }

    static String ids(int... ids) {
        return String.join("", each(ids));
    }

    static String[] each(int... ids) {
        return IntStream.of(ids).mapToObj(id -> "{\"id\":" + id + "}").toArray(String[]::new);
    }
}
