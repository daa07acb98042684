package io.headrace.app.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Release;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Output;
import io.headrace.testkit.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The region and store example, killed again and again while a consumer takes its finished files away. */
class FlowKillIT {
    private static final int ROUNDS = Integer.getInteger("headrace.kills", 4);
    private static final int ROLL_EVERY = 97;

    @RegisterExtension
    final Shell shell = new Shell();

    @Test
    void eachRecordEndsInExactlyOneFinishedFileInItsOwnFolder() throws IOException {
        Files.copy(Release.HOME.resolve("config/stores.yaml"), shell.path("stores.yaml"));
        Random random = new Random(3);
        int sent = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Child server = shell.serve("stores.yaml");
            for (long end = System.nanoTime() + MILLISECONDS.toNanos(random.nextInt(1800));
                    System.nanoTime() - end < 0;
                    sent += 20) {
                assertThat(server.post(
                                        "transactions",
                                        IntStream.range(sent, sent + 20)
                                                .mapToObj(FlowKillIT::transaction)
                                                .collect(Collectors.joining()))
                                .status())
                        .isEqualTo(200);
            }
            server.kill();
            consume();
        }
        shell.headrace("run", "stores.yaml", "--once").expect(0);
        consume();

        List<Integer> landed = new ArrayList<>();
        Path taken = shell.path("taken/landing/transactions");
        Output.byDirectory(taken).forEach((directory, lines) -> {
            List<Integer> numbers = lines.stream()
                    .map(line -> Json.parse(line).get("n").asInt())
                    .toList();
            assertThat(numbers).isSorted().allMatch(n -> directory.equals("r" + n % 3 + "/" + n % 4));
            landed.addAll(numbers);
        });
        assertThat(landed.stream()
                        .sorted()
                        .toList()
                        .equals(IntStream.range(0, sent).boxed().toList()))
                .as("%d landed of %d", landed.size(), sent)
                .isTrue();
        for (Path file : Output.files(taken)) {
            assertThat(Output.linesOf(file).stream().skip(1))
                    .as("%s", file)
                    .noneMatch(line -> line.contains("\"opensDay\":true"));
        }
        assertThat(Output.unfinished(shell.path("out"))).isEmpty();
        assertThat(shell.headrace("replay", "--stream", "events.land", "--values")
                        .expect(0)
                        .out()
                        .lines())
                .doesNotHaveDuplicates()
                .hasSameSizeAs(Output.files(taken));
    }

    private void consume() throws IOException {
        for (Path file : Output.files(shell.path("out"))) {
            Path to = shell.path("taken").resolve(shell.path("out").relativize(file));
            Files.createDirectories(to.getParent());
            Files.move(file, to);
        }
    }

    private static String transaction(int n) {
        return "{\"n\":%d,\"region\":\"r%d\",\"storeID\":%d,\"opensDay\":%b}"
                .formatted(n, n % 3, n % 4, n % ROLL_EVERY == 0);
    }
}
