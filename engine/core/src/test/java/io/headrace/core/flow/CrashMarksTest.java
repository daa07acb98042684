package io.headrace.core.flow;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A mark that is never cleared is what a crash leaves, and opening the file again is the next start. */
class CrashMarksTest {
    @TempDir
    Path data;

    @Test
    void holdsAFlowOnlyAfterTheSecondCrashAtOneRecord() {
        start().of(1).set(7);
        start().of(2).set(8);
        CrashMarks third = start();
        assertThat(third.held()).isEmpty();

        crashAt(third, 8);
        assertThat(start().held()).containsExactly(8L);
        assertThat(start().held()).as("after a restart").containsExactly(8L);
    }

    @Test
    void aCleanRunBetweenTwoCrashesDoesNotClearTheSuspect() {
        start().of(1).set(7);
        start();
        crashAt(start(), 7);

        assertThat(start().held()).containsExactly(7L);
    }

    @Test
    void aResumedFlowGetsOneMoreTry() {
        start().of(1).set(7);
        crashAt(start(), 7);
        start().release();
        CrashMarks resumed = start();
        assertThat(resumed.held()).isEmpty();

        crashAt(resumed, 7);
        assertThat(start().held()).containsExactly(7L);
    }

    @Test
    void aKillWhileTheFlowWaitsForAServerIsNotHeldAgainstTheRecord() {
        for (int kill = 0; kill < 3; kill++) {
            CrashMarks.Mark mark = start().of(1);
            mark.set(7);
            mark.setWaiting(true);
        }

        assertThat(start().held()).isEmpty();
    }

    @Test
    void readsVersion1() throws IOException {
        Path fixture = Path.of("src/test/fixtures/in-hand-v1/in-hand/f");
        Files.copy(fixture, Files.createDirectory(data.resolve("in-hand")).resolve("f"));

        assertThat(start().held()).containsExactly(7L);
    }

    private CrashMarks start() {
        return new CrashMarks(data, "f");
    }

    /** A real crash would also free the lock that a suspect is tried under, so this one does. */
    private void crashAt(CrashMarks marks, long position) {
        CrashMarks.Mark mark = marks.of(1);
        mark.set(position);
        try {
            byte[] atTheCrash = Files.readAllBytes(data.resolve("in-hand/f"));
            mark.clear();
            Files.delete(data.resolve("in-hand/f"));
            Files.write(data.resolve("in-hand/f"), atTheCrash);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
