package io.headrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Project;
import io.headrace.testkit.Line;
import java.io.IOException;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CrashPointIT {
    @RegisterExtension
    final Shell shell = new Shell();

    @Test
    void aFailedSyncIsNeverAcknowledgedAndStopsTheServer() throws IOException {
        Child server = shell.java(FaultyServer.class, "fail-sync", "2").awaitReady();
        server.post("s", "1");

        assertThatThrownBy(() -> server.post("s", "2", "Idempotency-Key", "k")).isInstanceOf(IOException.class);
        assertThat(server.expect(1).err()).contains("Input/output error");

        Child next = shell.serve();
        next.post("s", "2", "Idempotency-Key", "k");
        assertThat(next.values("s")).containsExactly("1", "2");
    }

    @Test
    void aReaderInAnotherProcessSeesNothingOfAStalledSync() throws IOException {
        Child server = shell.java(FaultyServer.class, "hang-sync", "2").awaitReady();
        server.post("s", "1");
        try (Line line = server.connect("http")) {
            line.write(Line.request("s", "2"));
            await().until(() -> server.err().contains("hanging"));

            assertThat(shell.headrace("replay", "--values").expect(0).out()).isEqualTo("1\n");
        }
    }

    @ParameterizedTest(name = "after block {0} of 3")
    @ValueSource(ints = {1, 2, 3})
    void aRequestOfSeveralBlocksIsKeptWholeOrNotAtAll(int block) throws IOException {
        String body = ("\"" + "x".repeat(1000) + "\"\n").repeat(2500);
        Child server =
                shell.java(FaultyServer.class, "halt-after-block", "" + block).awaitReady();
        assertThatThrownBy(() -> server.post("s", body, "Idempotency-Key", "k")).isInstanceOf(IOException.class);
        server.expect(FaultyServer.HALTED);

        Child next = shell.serve();
        assertThat(next.values("s").size()).isEqualTo(block == 3 ? 2500 : 0);
        assertThat(next.post("s", body, "Idempotency-Key", "k")
                        .json()
                        .get("last")
                        .asInt())
                .isEqualTo(2500);
        assertThat(next.values("s").size()).isEqualTo(2500);
    }

    @Test
    void aPlainSenderSeesAResetIfTheServerDiesBeforeTheSync() throws IOException {
        try (Line line = shell.java(FaultyServer.class, "halt-before-sync", "1")
                .awaitReady()
                .connect("tcp")) {
            assertThatThrownBy(() -> line.write("1\n").finish())
                    .isInstanceOf(SocketException.class)
                    .hasMessageContaining("reset");
        }
    }

    @Test
    void aSecondServerIsRefusedAndAKilledOneLeavesNoLock() throws IOException {
        Child first = shell.serve();
        first.post("s", "1");
        assertThat(shell.headrace("run", "--http", "0", "--tcp", "0", "--admin", "0")
                        .expect(1)
                        .err())
                .contains("Another Headrace server is using");
        first.post("s", "2");
        first.kill();

        Map<Path, FileTime> before = modified();
        assertThat(shell.headrace("replay", "--values").expect(0).out()).isEqualTo("1\n2\n");
        assertThat(modified()).isEqualTo(before);
        assertThat(shell.serve().post("s", "3").json().get("first").asInt()).isEqualTo(3);
    }

    private Map<Path, FileTime> modified() throws IOException {
        Map<Path, FileTime> times = new HashMap<>();
        for (Path file : Project.filesBelow(shell.path("data"))) {
            times.put(file, Files.getLastModifiedTime(file));
        }
        return times;
    }
}
