package io.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Output;
import io.headrace.rig.Project;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.agrona.IoUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RewindTest {
    private static final String FLOW =
            "flows: {f: {from: s, stages: [{type: split}], targets: [{id: out, type: files, root: %s, compression: gzip, directory: \"%s\"}]}}";
    private static final String BY_PARITY = "${record:value('/') % 2}";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void replacingAfterAFixEqualsARunThatWasRightFromTheStart() throws IOException {
        server.start(FLOW.formatted("out", "wrong/${10 % record:value('/')}")).post("s", "[0,1] [2] [3,4] [5]");
        server.settle("f");
        assertThat(server.errorCodes("f")).hasSize(1);
        server.start(FLOW.formatted("out", BY_PARITY)).control("f/redrive");
        server.control("f/rewind?to=earliest&replace=true");
        server.settle("f");
        server.start(FLOW.formatted("right", BY_PARITY)).settle("f");

        assertThat(Output.byDirectory(out()))
                .isEqualTo(Output.byDirectory(server.folder().resolve("right")))
                .containsEntry("0", List.of("0", "2", "4"));
        assertThat(out().resolve("wrong")).doesNotExist();
        assertThat(server.errorCodes("f")).isEmpty();
    }

    @Test
    void aStraddlingFileHasItsEarlierRecordsCarriedAgainAndAgain() throws IOException {
        server.start(FLOW.formatted("out", "old")).post("s", "[1,1] [] [3,3] [4] [5]");
        server.settle("f");
        server.start(FLOW.formatted("out", "new"));

        assertThat(server.control("f/rewind?to=4&replace=true&dryRun=true").body())
                .contains("carrying its first 4 records");
        assertThat(Output.byFile(out())).containsExactly("1 1 3 3 4 5");
        server.control("f/rewind?to=4&replace=true");
        server.settle("f");
        assertThat(Output.byFile(out())).containsExactly("4 5", "1 1 3 3");
        server.control("f/rewind?to=2&replace=true");
        server.settle("f");
        assertThat(Output.byFile(out())).containsExactly("3 3 4 5", "1 1");
        assertThat(Output.files(out()).get(1).toString())
                .endsWith("-000001-0000000000000000001-0000000000000000001.json.gz");
    }

    @Test
    void aPlainRewindDeliversAgainAndNeverSkips() throws IOException {
        server.start(FLOW.formatted("out", "d")).post("s", "[1] [2]");
        server.settle("f");
        server.control("f/rewind?to=2");
        server.settle("f");
        server.control("f/pause");
        server.post("s", "[[3]]");
        server.control("f/rewind?to=latest");
        server.control("f/resume");
        server.settle("f");
        assertThat(Output.byFile(out())).containsExactly("1 2", "2", "3");
    }

    @Test
    void aCutThatTheIndexCannotMakeIsRefusedBeforeAnythingChanges() throws IOException {
        server.start(FLOW.formatted("out", "d")).post("s", "[1] [2]");
        server.settle("f");
        Files.delete(out().resolve(".headrace-f-out.index"));
        assertThat(server.control("f/rewind?to=2&replace=true").body()).contains("Rewind to 1 or earlier");
        assertThat(server.flow("f").get("generation").asInt()).isEqualTo(1);
    }

    @Test
    void aRestoredJournalThatHasGrownPastTheTargetIsRefusedUntilARewind() throws IOException {
        String flow = FLOW.formatted("out", "d");
        Path backup = server.folder().resolve("backup");
        server.start(flow).post("s", "[[1]]");
        server.settle("f");
        server.stop();
        Project.copy(server.data(), backup);
        server.start(flow).post("s", "[2] [3]");
        server.settle("f");
        server.stop();
        IoUtil.delete(server.data().toFile(), false);
        Files.move(backup, server.data());

        long first =
                server.start().post("s", "[7] ".repeat(9)).json().get("first").asLong();
        assertThat(server.start(flow).awaitState("f", "stopped")).contains("wiped or restored", "flow rewind f");
        assertThat(server.control("f/rewind?to=" + first + "&replace=true").outcome())
                .isEqualTo("409 FLOW_CONFLICT");
        server.control("f/rewind?to=" + first);
        server.settle("f");
        assertThat(String.join("", Output.lines(out()))).isEqualTo("123777777777");
    }

    @ParameterizedTest(name = "without {0}")
    @ValueSource(strings = {"data", "out/.headrace-f-out.manifest"})
    void outputOfAnUnknownHistoryIsNeverWrittenOver(String lost) throws IOException {
        server.start(FLOW.formatted("out", "d")).post("s", "[[1]]");
        server.settle("f");
        server.stop();
        IoUtil.delete(server.folder().resolve(lost).toFile(), false);

        server.start(FLOW.formatted("out", "d")).post("s", "[[2]]");
        assertThat(server.awaitState("f", "stopped")).contains("flow rewind f");
        assertThat(Output.lines(out())).containsExactly("1");
    }

    private Path out() {
        return server.folder().resolve("out");
    }
}
