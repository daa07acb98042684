package io.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Output;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Fails a target's disk. The runner then drops the target as it stands, which is what a crash does to it. */
class FlowFaultTest {
    private static final String RANDOM = """
            flows:
              f:
                from: s
                stages:
                  - {type: split}
                  - {type: filter, keep: true, preconditions: "${str:matches(uuid(), '[0-9ab].*')}"}
                targets:
                  - {id: a, type: files, root: out/a, directory: "${record:value('/') % 2}", maxRecords: 3}
                  - {id: b, type: files, root: out/b, compression: zstd}
                  - {id: c, type: stream, stream: copy}
            """;

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void aFailureAtAnyStepOfARandomlyFailingFlowLeavesEachRecordOnceInEachTarget() throws IOException {
        Map<String, List<String>> consumed = Map.of("a", new ArrayList<>(), "b", new ArrayList<>());
        int files = 0;
        int sent = 0;
        for (int call = 1; call <= 70; call++) {
            server.startHeld(RANDOM)
                    .post(
                            "s",
                            "[%d,%d,%d] [%d,%d,%d]".formatted(sent, sent + 1, sent + 2, sent + 3, sent + 4, sent + 5));
            sent += 6;
            server.disk.failOutputAt(call, 1);
            assertThat(server.drain()).isTrue();
            files += consume(consumed);
        }
        assertThat(server.disk.outputFailures()).isBetween(30, 69); // So the sweep passed the last step.
        server.disk.failOutputAt(0, 0);
        while (server.startHeld(RANDOM)
                        .control("f/redrive")
                        .json()
                        .get("redriven")
                        .asInt()
                > 0) {
            assertThat(server.drain()).isTrue();
        }
        files += consume(consumed);

        List<String> all = IntStream.range(0, sent).mapToObj(Integer::toString).toList();
        assertThat(consumed.get("a")).containsExactlyInAnyOrderElementsOf(all);
        assertThat(consumed.get("b")).containsExactlyInAnyOrderElementsOf(all);
        assertThat(server.values("copy")).containsExactlyInAnyOrderElementsOf(all);
        assertThat(server.values("events.f")).doesNotHaveDuplicates().hasSize(files);
        assertThat(Output.unfinished(out())).isEmpty();
    }

    @Test
    void aFailureAtAnyStepOfAReplaceLeavesEachRecordInOneFile() throws IOException {
        String flow =
                "flows: {f: {from: s, targets: [{type: files, root: out, directory: \"${record:value('/') % 2}\"}]}}";
        List<String> all =
                IntStream.rangeClosed(1, 80).mapToObj(Integer::toString).toList();
        server.startHeld(flow).post("s", String.join(" ", all));
        server.drain();
        for (int call = 1; call <= 35; call++) {
            server.startHeld(flow)
                    .disk
                    .failOutputAt(1 + call, 1); // The first call comes before the rewind is accepted.
            assertThat(server.control("f/rewind?replace=true&to=" + (80 - 2 * call))
                            .status())
                    .isEqualTo(200);
            server.disk.failOutputAt(0, 0);
            assertThat(server.drain()).isTrue();
            assertThat(Output.lines(out())).as("failing call %d", call).containsExactlyInAnyOrderElementsOf(all);
            assertThat(Output.unfinished(out())).isEmpty();
        }
        assertThat(server.disk.outputFailures()).isBetween(10, 34);
    }

    @Test
    void aFullDiskStallsItsOwnFlowWhichSaysWhyAndResumesUnaided() throws IOException {
        server.start(
                        "flows: {f: {from: s, targets: [{type: files, root: out}]}, g: {from: s, targets: [{type: stream, stream: copy}]}}")
                .post("s", "\"first\"");
        server.awaitDelivered("f");
        server.disk.failOutputAt(1, Integer.MAX_VALUE);
        server.post("s", "\"second\" \"third\"");

        assertThat(server.awaitState("f", "retrying")).contains("target 'files'", "No space left on device");
        server.settle("g");
        assertThat(server.values("copy")).hasSize(3);

        server.disk.failOutputAt(0, 0);
        server.awaitState("f", "running");
        server.settle("f");
        assertThat(Output.lines(out())).containsExactly("\"first\"", "\"second\"", "\"third\"");
    }

    @Test
    void aStopDoesNotWaitForATargetThatIsDownAndOnceGivesUp() throws IOException {
        Files.createFile(out());
        server.start("flows: {f: {from: s, targets: [{type: files, root: out}]}}")
                .post("s", "1");
        assertThat(server.awaitState("f", "retrying")).contains("Not a directory");
        assertThat(server.drain()).isFalse();

        Files.delete(out());
        assertThat(server.drain()).isTrue();
        assertThat(Output.lines(out())).containsExactly("1");
    }

    /** Takes the finished files away, as a consumer would, and returns how many there were. */
    private int consume(Map<String, List<String>> lines) throws IOException {
        List<Path> files = Output.files(out());
        for (Path file : files) {
            lines.get(out().relativize(file).getName(0).toString()).addAll(Output.linesOf(file));
            Files.delete(file);
        }
        return files.size();
    }

    private Path out() {
        return server.folder().resolve("out");
    }
}
