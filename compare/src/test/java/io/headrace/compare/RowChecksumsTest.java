package io.headrace.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowChecksumsTest {
    @TempDir
    Path folder;

    @Test
    void ignoresTheOrderOfRowsAndHowATimeIsPrinted() throws IOException {
        RowChecksums source = history("(1, '2026-01-02 03:04:05.5'), (2, NULL)");

        assertThat(source.lossesIn(history("(2, NULL), (1, '2026-01-02T03:04:05.500')")))
                .isEqualTo(new Results.Losses(2, 0, 0));
    }

    @Test
    void countsMissingRepeatedAndChangedRows() throws IOException {
        RowChecksums source = history("(1, NULL), (2, NULL)");

        assertThat(source.lossesIn(history("(1, NULL)"))).isEqualTo(new Results.Losses(2, 1, 0));
        assertThat(source.lossesIn(history("(1, NULL), (2, NULL), (2, NULL)"))).isEqualTo(new Results.Losses(2, 0, 1));
        assertThat(source.lossesIn(history("(1, NULL), (3, NULL)"))).isEqualTo(new Results.Losses(2, 1, 1));
    }

    private RowChecksums history(String rows) throws IOException {
        SqlDatabase database = new SqlDatabase("jdbc:sqlite:" + Files.createTempFile(folder, "history", ".db"));
        database.run(
                "CREATE TABLE pgbench_history (delta int, mtime text)", "INSERT INTO pgbench_history VALUES " + rows);
        return RowChecksums.of(database);
    }
}
