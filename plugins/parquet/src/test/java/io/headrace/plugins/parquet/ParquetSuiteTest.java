package io.headrace.plugins.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.testkit.FormatSuite;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

class ParquetSuiteTest extends FormatSuite {
    @Override
    protected String format() {
        return "parquet";
    }

    @Override
    protected List<byte[]> malformed() throws IOException {
        byte[] whole = write(List.of(record(1, "\"x\"")));
        return List.of("not Parquet".getBytes(UTF_8), Arrays.copyOf(whole, whole.length - 1));
    }
}
