package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Release;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandsIT {
    @RegisterExtension
    final Shell shell = new Shell();

    @Test
    void replayTakesSeveralStreamsAndCountsWhatItPassesOver() throws IOException {
        Child server = shell.serve();
        server.post("a", "1 \"two\"");
        server.post("b", "3");
        server.post("c", "4");

        Child replay = shell.sh(
                        "headrace replay --values --stream a --stream b --skip-failed --where \"record:value('/') * 2 > 0\"")
                .expect(0);
        assertThat(replay.out()).isEqualTo("1\n3\n");
        assertThat(replay.err()).contains("Passed over 1 record ", "Sequence 2");
    }

    @Test
    void servesReplaysAndStopsCleanly() throws IOException {
        Child server = shell.serve();
        assertThat(server.out()).matches("ready http=127.0.0.1:\\d+ tcp=127.0.0.1:\\d+ admin=127.0.0.1:\\d+\n");
        server.post("a", "\"Łódź\" 2");
        Child follower = shell.headrace("replay", "--follow", "--values", "--stream", "a", "--after", "1");
        await().atMost(Duration.ofMinutes(1)).until(() -> follower.out().equals("2\n"));
        assertThat(shell.headrace("status", "--admin", server.address("admin").toString())
                        .expect(0)
                        .out())
                .containsPattern("durableSeq: +2");

        server.terminate().expect(0);
        assertThat(shell.headrace("status", "--admin", server.address("admin").toString())
                        .expect(1)
                        .err())
                .contains("No server answers");
        assertThat(shell.sh("LC_ALL=C headrace replay --values --to 1")
                        .expect(0)
                        .out())
                .isEqualTo("\"Łódź\"\n");

        shell.serve().post("a", "3");
        await().atMost(Duration.ofMinutes(1)).until(() -> follower.out().equals("2\n3\n"));
    }

    @Test
    void replayEndsQuietlyForHeadButFailsOnAFullDisk() throws IOException {
        shell.serve().post("a", "1\n".repeat(10_000));
        assertThat(shell.sh("headrace replay | head -n 1").expect(0).err()).isEmpty();
        assumeTrue(Files.exists(Path.of("/dev/full")), "This system has no /dev/full");
        assertThat(shell.sh("headrace replay >/dev/full").expect(1).err()).contains("No space left");
    }

    @Test
    void verifyNamesDamagedSequences() throws IOException {
        Child server = shell.serve();
        for (String body : List.of("1", "\"middle\" 3", "4")) {
            server.post("s", body);
        }
        server.terminate().expect(0);
        assertThat(shell.headrace("verify").expect(0).out()).startsWith("ok: 4 records in 3 sound blocks");

        Path file = Project.filesBelow(shell.path("data/journal")).get(0);
        Files.writeString(file, Files.readString(file, ISO_8859_1).replace("middle", "muddle"), ISO_8859_1);
        assertThat(shell.headrace("verify", "--data", "data").expect(1).out()).contains("Sequences 2 to 3");
        assertThat(shell.headrace("replay", "--values").expect(1).out()).isEqualTo("1\n");
    }

    @ParameterizedTest
    @CsvSource({
        "2, replay --from soon, not a position",
        "2, run --admin 0.0.0.0:0, not a loopback address",
        "2, check bad.yaml, bad.yaml:1: dta: unknown key. Did you mean 'data'?",
        "2, run missing.yaml, missing.yaml does not exist",
        "2, send bad.yaml --stream errors.x, reserved",
        "2, reply, Did you mean",
        "1, replay --data nowhere, holds no journal",
        "1, send missing.json --stream s, missing.json does not exist"
    })
    void failsWithAStatusAndAReason(int status, String command, String reason) throws IOException {
        shell.write("bad.yaml", "dta: x");
        Child failed = shell.headrace(command.split(" ", -1)).expect(status);
        assertThat(failed.err()).contains(reason).doesNotContain("\tat ");
        assertThat(failed.out()).isEmpty();
    }

    @Test
    void runsTheExampleConfig() throws IOException {
        Files.copy(Release.HOME.resolve("config/headrace.yaml"), shell.path("headrace.yaml"));
        assertThat(shell.headrace("check", "headrace.yaml").expect(0).out()).startsWith("ok");
        assertThat(shell.serve("headrace.yaml").post("s", "1").outcome()).isEqualTo("200");
    }

    @Test
    void checkConnectTriesEachEndAndCreatesNothing() throws IOException {
        shell.write("a.yaml", """
                sources: {web: {type: http, listen: 0}, inbox: {type: directory, path: lost}}
                flows: {f: {from: inbox, stages: [{type: flatten}], targets: [{type: files, root: out}, {type: stdout}]}}
                """);

        assertThat(shell.headrace("check", "--connect", "a.yaml")
                        .expect(1)
                        .out()
                        .lines()
                        .map(line -> line.replaceFirst("\\): .*", ")")))
                .containsExactly(
                        "ok: a.yaml has 2 sources and 1 flow",
                        "ok: sources.web (http)",
                        "failed: sources.inbox (directory)",
                        "ok: flows.f.files (files)",
                        "untried: flows.f.stdout (stdout)");
        assertThat(Project.list(shell.path("."))).hasSize(1);
    }
}
