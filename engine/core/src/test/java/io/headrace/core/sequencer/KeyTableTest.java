package io.headrace.core.sequencer;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.core.block.IdempotencyKey;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeyTableTest {
    @Test
    void remembersExactlyTheLatestKeysThroughGrowthAndACheckpoint() throws IOException {
        KeyTable table = new KeyTable(3000);
        for (int i = 0; i < 10_000; i++) {
            table.add(key(i), i, 1);
        }
        ByteArrayOutputStream saved = new ByteArrayOutputStream();
        table.save(new DataOutputStream(saved));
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

    /** Few buckets, so that chains are long. */
    private static IdempotencyKey key(int i) {
        return new IdempotencyKey(i, i % 97, 0);
    }
}
