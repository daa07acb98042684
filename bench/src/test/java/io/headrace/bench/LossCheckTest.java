package io.headrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.io.Documents;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LossCheckTest {
    private static final Workload WORK = new Workload(2, 1, 250);

    @ParameterizedTest
    @CsvSource({"0 1 2, 0, 0", "0 2, 1, 0", "0 1, 1, 0", "0 1 1 2, 0, 1", "1 0 2, 1, 1", "0 1 2 3, 0, 1"})
    void countsWhatIsMissingRepeatedReorderedOrUnasked(String numbers, long lost, long unexpected) {
        LossCheck check = new LossCheck(WORK, List.of(0L, 3L));
        Pattern.compile(" ")
                .splitAsStream(numbers)
                .forEach(number -> check.accept(record(Long.parseLong(number)), 0, 250));
        assertThat(List.of(check.lost(), check.unexpected())).containsExactly(lost, unexpected);
    }

    @Test
    void aRecordInTheWrongShardIsALoss() {
        LossCheck check = new LossCheck(WORK, List.of(0L, 3L));
        check.beginShard(0, 2);
        check.accept(record(2), 0, 250);
        check.beginShard(1, 2);
        check.accept(record(0), 0, 250);
        check.accept(record(1), 0, 250);
        assertThat(List.of(check.lost(), check.unexpected())).containsExactly(1L, 1L);
    }

    @Test
    void aChangedByteIsALoss() {
        LossCheck check = new LossCheck(WORK, List.of(0L, 1L));
        byte[] record = record(0);
        record[200]++;
        check.accept(record, 0, 250);
        assertThat(check.lost()).isEqualTo(1);
    }

    @Test
    void recordsAreJsonOfExactlyTheSizeAskedFor() throws IOException {
        for (int size = Workload.MIN_RECORD_BYTES; size < 300; size++) {
            byte[] record = new Workload(8, 1, size).record(7);
            assertThat(record).hasSize(size);
            assertThat(Documents.read(new String(record, UTF_8))).containsEntry("conn", "00007");
        }
    }

    private static byte[] record(long number) {
        byte[] record = WORK.record(1);
        Workload.number(record, 0, number);
        return record;
    }
}
