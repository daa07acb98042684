package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Output;
import io.headrace.rig.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RepairIT {
    @RegisterExtension
    final Shell shell = new Shell();

    @ParameterizedTest
    @CsvSource({"middle, 2 to 3", "last, 4 to 4"})
    void aRepairBesideTheServerLetsItsFlowGoOnWithEverythingElse(String damaged, String range) throws IOException {
        shell.write("config.yaml", "flows: {f: {from: s, targets: [{type: files, root: out}]}}");
        Child server = shell.serve("config.yaml");
        server.control("f/pause");
        List<String> requests = List.of("\"first\"", "\"middle\" 0", "\"last\"");
        for (String request : requests) {
            server.post("s", request);
        }
        server.terminate().expect(0);
        Path segment = Project.filesBelow(shell.path("data/journal")).get(0);
        Files.writeString(
                segment,
                Files.readString(segment, ISO_8859_1).replace(damaged + "\"", "X" + damaged.substring(1) + "\""),
                ISO_8859_1);
        assertThat(shell.headrace("verify").expect(1).err()).contains(range, "--repair");

        server = shell.serve("config.yaml");
        server.control("f/resume");
        assertThat(server.awaitState("f", "retrying")).contains(range, "verify --repair");
        assertThat(shell.headrace("verify", "--repair").expect(0).out()).contains("lost: sequences " + range);
        server.settle("f");

        List<String> rest = requests.stream()
                .filter(request -> !request.contains(damaged))
                .flatMap(request -> Stream.of(request.split(" ", -1)))
                .toList();
        assertThat(Output.lines(shell.path("out"))).isEqualTo(rest);
        assertThat(server.values("s")).isEqualTo(rest);
        assertThat(shell.headrace("verify").expect(0).out()).contains("lost: sequences " + range, "ok: ");
        assertThat(Files.readString(Project.list(shell.path("data/set-aside")).get(0), ISO_8859_1))
                .contains("X" + damaged.substring(1))
                .doesNotContain("first");
    }

    @Test
    void backupsOfABusyServerRestoreToAWholePrefix() throws Exception {
        shell.write("config.yaml", "journal: {segmentBytes: 64KiB}");
        Child server = shell.serve("config.yaml");
        AtomicBoolean sending = new AtomicBoolean(true);
        AtomicInteger acknowledged = new AtomicInteger();
        FutureTask<Void> load = new FutureTask<>(() -> {
            for (int i = 1; sending.get(); i++) {
                assertThat(server.post("s", "" + i).status()).isEqualTo(200);
                acknowledged.set(i);
            }
            return null;
        });
        new Thread(load).start();
        int before = 0;
        try {
            for (int i = 0; i < 3; i++) {
                before = acknowledged.get();
                shell.headrace("backup", "safe").expect(0);
            }
        } finally {
            sending.set(false);
        }
        load.get();

        shell.headrace("restore", "safe", "--data", "again").expect(0);
        List<String> values = shell.serve("--data", "again").values("s");
        assertThat(values)
                .hasSizeGreaterThanOrEqualTo(before)
                .isEqualTo(IntStream.rangeClosed(1, values.size())
                        .mapToObj(Integer::toString)
                        .toList());
    }
}
