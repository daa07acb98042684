package io.headrace.server;

import static io.headrace.server.StateTest.flow;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.engine.io.Disk;
import io.headrace.rig.Output;
import io.headrace.rig.Project;
import io.headrace.storage.Backup;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.agrona.IoUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** State once the journal no longer has the records that it was made from. */
class StateRetentionTest {
    private static final String RETAIN = "journal: {retain: {age: 1s}}";
    private static final String LOOKUP =
            "{type: lookup, key: \"${record:value('/id')}\", into: /u, stream: users, streamKey: \"${record:value('/id')}\"}";
    private static final String DEDUPE = ", {type: dedupe, key: \"${record:value('/%s')}\", within: 1h}";
    private static final String OUT = "{id: out, type: files, root: out}";
    private static final String ADA = "{\"id\":1,\"mail\":\"ada@example.org\"}";
    private static final String BOB = "{\"id\":2,\"mail\":\"bob@example.org\"}";
    private static final String FLOW = flow("", LOOKUP + DEDUPE.formatted("n"), OUT);

    @RegisterExtension
    final LocalServer server = new LocalServer();

    private int orders;

    @BeforeEach
    void letTheTableExpire() throws IOException {
        server.start(RETAIN, FLOW).post("users", ADA + BOB);
        await().until(() -> server.values("users").isEmpty());
    }

    @Test
    void aRewindSaysHowFarBackItCanGoAndAChangedStageStopsTheFlowUntilItIsReset() throws IOException {
        assertThat(server.start(FLOW)
                        .control("f/rewind?to=earliest")
                        .json()
                        .get("from")
                        .asInt())
                .isEqualTo(3);
        assertThat(server.control("f/reset-state").body()).contains("has lost no state");
        assertThat(lookUp(1)).contains(ADA);

        server.start(flow("", "{type: flatten}, " + LOOKUP + DEDUPE.formatted("n"), OUT));
        assertThat(lookUp(2)).contains(BOB);

        server.start(flow("", LOOKUP + DEDUPE.formatted("id"), OUT));
        assertThat(server.awaitState("f", "stopped")).contains("stage 'dedupe'", "headrace flow reset-state f");
        assertThat(server.control("f/reset-state").body()).contains("start empty", "dedupe");
        assertThat(lookUp(1)).contains(ADA);
    }

    @Test
    void lostStateStopsTheFlowAndABackupBringsItBack() throws IOException {
        Path backup = server.folder().resolve("backup");
        Backup.take(server.data(), backup, false, new Disk());
        server.stop();
        IoUtil.delete(server.data().resolve("state").toFile(), false);
        assertThat(server.start(FLOW).awaitState("f", "stopped")).contains("no snapshot", "backup", "reset-state");
        assertThat(server.control("f/rewind?to=3").outcome()).isEqualTo("409 FLOW_CONFLICT");
        assertThat(server.control("f/reset-state").body()).contains("rebuilt from sequence 3");
        assertThat(lookUp(1)).contains("\"u\":null");

        server.stop();
        List.of(server.data(), server.folder().resolve("out")).forEach(folder -> IoUtil.delete(folder.toFile(), false));
        Backup.restore(backup, server.data(), new Disk());
        server.start(FLOW);
        assertThat(lookUp(1)).contains(ADA);
    }

    @Test
    void anErasePurgesRowsAndKeysThatOnlyTheStateHasAndTheNextBackupFollows() throws IOException {
        Path backup = server.folder().resolve("backup");
        server.post("in", "{\"n\":\"ada@example.org\"}");
        await().until(() -> server.values("in").isEmpty());
        server.start(FLOW);
        Backup.take(server.data(), backup, false, new Disk());
        assertThat(filesWith("ada@", backup.resolve("state"))).isNotEmpty();

        String erase = "/v1/erase?where=" + URLEncoder.encode("record:value('/mail') == 'ada@example.org'", UTF_8);
        String found =
                "[{\"flow\":\"f\",\"stage\":\"dedupe\",\"entries\":1},{\"flow\":\"f\",\"stage\":\"lookup\",\"entries\":1}]";
        assertThat(server.call("admin", "POST", erase, new byte[0]).json().get("state"))
                .hasToString(found);
        assertThat(server.call("admin", "POST", erase + "&yes=true", new byte[0])
                        .json()
                        .get("state"))
                .hasToString(found);
        assertThat(lookUp(1)).contains("\"u\":null");
        assertThat(lookUp(2)).contains(BOB);
        server.stop();
        Backup.take(server.data(), backup, true, new Disk());
        assertThat(filesWith("ada@", server.data())).isEmpty();
        assertThat(filesWith("ada@", backup)).isEmpty();
    }

    /** Sends a new order, and returns what the flow makes of it. */
    private String lookUp(int user) throws IOException {
        server.post("in", "{\"n\":" + ++orders + ",\"id\":" + user + "}");
        server.settle("f");
        List<String> lines = Output.lines(server.folder().resolve("out"));
        return lines.stream()
                .filter(line -> line.startsWith("{\"n\":" + orders + ","))
                .findFirst()
                .orElseThrow();
    }

    private static List<Path> filesWith(String text, Path folder) throws IOException {
        List<Path> found = new ArrayList<>();
        for (Path file : Project.filesBelow(folder)) {
            if (new String(Files.readAllBytes(file), ISO_8859_1).contains(text)) {
                found.add(file);
            }
        }
        return found;
    }
}
