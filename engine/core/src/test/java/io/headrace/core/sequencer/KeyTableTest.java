package io.headrace.core.sequencer;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.core.block.IdempotencyKey;
import io.headrace.core.journal.JournalState;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyTableTest {
    @Test
    void remembersExactlyTheLatestKeysThroughGrowthAndACheckpoint() throws IOException {
        KeyTable table = new KeyTable(3000);
        for (int i = 0; i < 10_000; i++) {
            table.add(key(i), i, 1);
        }
        ByteArrayOutputStream saved = new ByteArrayOutputStream();
        table.snapshot().save(new DataOutputStream(saved));
        KeyTable loaded = new KeyTable(3000);
        loaded.load(new DataInputStream(new ByteArrayInputStream(saved.toByteArray())));

        for (KeyTable each : List.of(table, loaded)) {
            each.add(key(10_000), 10_000, 1);
            for (int i = 0; i <= 10_000; i++) {
                int entry = each.find(key(i));
                assertThat(entry == KeyTable.ABSENT ? -1 : each.firstSeq(entry)).isEqualTo(i <= 7000 ? -1 : i);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 2999, 3000, 4500})
    void aSnapshotHasTheKeysOfItsMomentWhateverComesWhileItIsSaved(int keys) throws IOException {
        KeyTable table = new KeyTable(3000);
        IntStream.range(0, keys).forEach(i -> table.add(key(i), i, 1));
        ByteArrayOutputStream saved = new ByteArrayOutputStream() {
            private int next = keys;

            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                super.write(bytes, offset, length);
                for (int i = 0; i < 2500; i++, next++) {
                    table.add(key(next), next, 1);
                }
            }
        };

        try (JournalState.Snapshot snapshot = table.snapshot()) {
            table.add(key(-1), -1, 1);
            snapshot.save(new DataOutputStream(saved));
        }

        KeyTable loaded = new KeyTable(10_000);
        loaded.load(new DataInputStream(new ByteArrayInputStream(saved.toByteArray())));
        assertThat(IntStream.range(-1, 20_000).filter(i -> loaded.find(key(i)) != KeyTable.ABSENT))
                .isEqualTo(
                        IntStream.range(Math.max(0, keys - 3000), keys).boxed().toList());
    }

    /** Few buckets, so that chains are long. */
    private static IdempotencyKey key(int i) {
        return new IdempotencyKey(i, i % 97, 0);
    }
}
