package io.headrace.app.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.headrace.rig.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each subject's seeds, and the inputs with which Jazzer once broke it. */
class FindingsTest {
    static Set<String> subjects() {
        return new TreeSet<>(Fuzzer.SUBJECTS.keySet());
    }

    @ParameterizedTest
    @MethodSource("subjects")
    void holdsForItsSeedsAndFindings(String name) throws IOException {
        Subject subject = Fuzzer.SUBJECTS.get(name).get();
        try {
            List<byte[]> inputs = new ArrayList<>(subject.seeds());
            for (Path finding : Project.filesBelow(
                    Project.ROOT.resolve("app/src/test/findings").resolve(name))) {
                inputs.add(Files.readAllBytes(finding));
            }
            assertThat(inputs)
                    .isNotEmpty()
                    .allSatisfy(input -> assertThat(catchThrowable(() -> subject.accept(input)))
                            .isNull());
        } finally {
            subject.close();
        }
    }
}
