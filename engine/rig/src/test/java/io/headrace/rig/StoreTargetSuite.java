package io.headrace.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.Subject;
import io.headrace.testkit.TargetSuite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** What a target that writes to an object store must do besides. */
public abstract class StoreTargetSuite extends TargetSuite<Landed> {
    private static final String PLACE =
            "{type: expression, attributes: {targetDirectory: \"${record:value('/d')}\", roll: \"${record:value('/roll')}\"}}, {type: keep, fields: [/n]}";

    @Test
    void attributesChooseDirectoriesAndRollFiles() throws Exception {
        startSlow(PLACE, ", directoryInHeader: true, rollAttribute: roll, format: csv, columns: [n]");
        assertThat(server.post("in", """
                {"n":1,"d":"a b/é"} {"n":2,"d":"/lake/c"} {"n":3,"d":"a b/é","roll":1} {"n":4,"d":"x/../c/"}
                {"n":5,"d":"/other"} {"n":6,"d":"..\\\\up"} {"n":7,"d":"../lakes"} {"n":8,"d":"dot."}""").outcome()).isEqualTo("200");
        server.settle("f");

        assertThat(contents()).containsExactly("lake/a b/é n 1", "lake/a b/é n 3", "lake/c n 2 4");
        assertThat(server.errorCodes("f"))
                .containsExactly(
                        "DIRECTORY_OUTSIDE_ROOT", "DIRECTORY_INVALID", "DIRECTORY_OUTSIDE_ROOT", "DIRECTORY_INVALID");
        assertThat(server.values("events.f"))
                .hasSize(3)
                .allMatch(event -> event.contains("/" + destination.name + "/lake/"));
        assertThat(Project.filesBelow(server.data().resolve("staging")))
                .allMatch(file -> file.getFileName().toString().startsWith(".headrace-"));
    }

    @Test
    void aRewindReplacesObjectsAndCutsTheOneThatStraddlesIt() throws Exception {
        startSlow("", ", maxRecords: 3, format: csv");
        post(1, 7);
        server.settle("f");
        startSlow("", ", directory: new, format: csv");
        assertThat(server.control("f/rewind?to=5&replace=true").outcome()).isEqualTo("200");
        server.settle("f");

        assertThat(contents()).containsExactly("lake n 1 2 3", "lake n 4", "lake/new n 5 6 7");
    }

    @Test
    void anObjectThatIsMissingAfterItsStoreFailedIsSentAgain() throws Exception {
        publishTwoAndLoseTheSecondAnswer();
        removeObjectsFrom(0);
        assertGoesOnWith(2, 3);
    }

    @Test
    void anObjectThatIsThereAfterItsStoreFailedIsLeftAlone() throws Exception {
        publishTwoAndLoseTheSecondAnswer();
        destination.shelf.put(destination.shelf.paths().get(1), "{\"n\":9}\n".getBytes(UTF_8));
        assertGoesOnWith(1, 9, 3);
    }

    @Test
    void anObjectThatAConsumerTookDuringACrashIsNotSentAgain() throws Exception {
        byte[] atTheCrash = publishTwoAndLoseTheSecondAnswer();
        Files.write(notes(), atTheCrash);
        removeObjectsFrom(0);
        assertGoesOnWith(3);
    }

    @Test
    void anObjectThatAloneIsMissingAfterACrashIsSentAgain() throws Exception {
        byte[] atTheCrash = publishTwoAndLoseTheSecondAnswer();
        Files.write(notes(), atTheCrash);
        removeObjectsFrom(1);
        assertGoesOnWith(1, 2, 3);
    }

    @Test
    void aFileLargerThanAPartArrivesWhole() throws Exception {
        startSlow("", "");
        String record = "\"" + "x".repeat(6 << 20) + "\"\n";
        server.post("in", record.repeat(3));
        server.settle("f");

        assertThat(destination.shelf.paths()).hasSize(1);
        assertThat(Arrays.mismatch(
                        destination.shelf.get(destination.shelf.paths().get(0)),
                        record.repeat(3).getBytes(UTF_8)))
                .isEqualTo(-1);
    }

    @Test
    void anotherJournalsObjectsAreNotWrittenOver() throws Exception {
        start("", "");
        post(1, 1);
        awaitNumbers(1, false);
        server.stop();
        Project.delete(server.data());

        assertThat(start("", "").awaitState("f", "stopped")).contains("a history that this journal does not have");
    }

    /** Returns the target's notes as a crash just before that answer would have left them. */
    private byte[] publishTwoAndLoseTheSecondAnswer() throws Exception {
        start("", "");
        post(1, 1);
        server.settle("f");
        FutureTask<byte[]> atTheCrash = new FutureTask<>(() -> Files.readAllBytes(notes()));
        destination.relay.dropNextReplyAndCut(atTheCrash);
        post(2, 2);
        server.awaitState("f", "retrying");
        server.stop();
        assertThat(Subject.numbers(destination.values())).containsExactly(1, 2);
        return atTheCrash.get();
    }

    private Path notes() throws IOException {
        return Project.list(server.data().resolve("staging")).get(0).resolve(".headrace-uploads");
    }

    private void removeObjectsFrom(int first) throws Exception {
        for (String path : destination.shelf.paths().subList(first, 2)) {
            destination.shelf.delete(path);
        }
    }

    private void assertGoesOnWith(Integer... numbers) throws Exception {
        destination.mend();
        start("", "");
        post(3, 3);
        server.settle("f");
        assertThat(Subject.numbers(destination.values())).containsExactly(numbers);
        assertThat(server.values("events.f")).hasSize(3);
    }

    /** Files are finished only when a test says. */
    private void startSlow(String stages, String keys) throws IOException {
        server.start("flows: {f: {from: in, stages: [" + stages + "], targets: [{id: t, "
                + destination.keys().replace("200ms", "1h") + keys + "}]}}");
    }

    private List<String> contents() throws Exception {
        List<String> contents = new ArrayList<>();
        for (String path : destination.shelf.paths()) {
            contents.add(path.substring(0, path.lastIndexOf('/')) + " "
                    + String.join(
                            " ",
                            new String(destination.shelf.get(path), UTF_8)
                                    .lines()
                                    .toList()));
        }
        return contents;
    }
}
