package io.headrace.plugins.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import io.headrace.rig.Formats;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded records with every field type come back from each typed format with the same values and types. */
class RoundTripTest {
    private static final List<FieldType> SCALARS = Stream.of(FieldType.values())
            .filter(type -> type.compareTo(FieldType.MAP) < 0)
            .toList();

    @ParameterizedTest
    @CsvSource({
        "avro,none",
        "avro,gzip",
        "avro,zstd",
        "avro,snappy",
        "parquet,none",
        "parquet,gzip",
        "parquet,zstd",
        "parquet,snappy",
        "sdc,none"
    })
    void everyTypeSurvives(String format, String compression) throws IOException {
        for (int seed = 0; seed < 6; seed++) {
            Random random = new Random(seed);
            int nanosStep = List.of(1, 1000, 1_000_000).get(seed % 3);
            List<FlowRecord> written =
                    Stream.generate(() -> record(random, nanosStep)).limit(60).toList();

            List<FlowRecord> read = Formats.records(format, Formats.write(format, written, "compression", compression));

            assertThat(read.stream().map(RoundTripTest::describe))
                    .as("seed %d", seed)
                    .containsExactlyElementsOf(
                            written.stream().map(RoundTripTest::describe).toList());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"avro", "parquet"})
    void anInferredSchemaWidensAndRoundsNothing(String format) throws IOException {
        String lines = """
                {"n":1,"wide":9007199254740993,"mixed":1,"a-b":{"x":[]},"a.b":{},"long":0.12345678901234567890123}
                {"n":2.5,"wide":0.5,"mixed":"two","a-b":{"x":[[1]],"y":true},"new":1e400}""";

        assertThat(Formats.read(format, Formats.writeLines(format, lines)))
                .containsExactly(
                        "{\"n\":1.0,\"wide\":9007199254740993.0,\"mixed\":\"1\",\"a-b\":{\"x\":[],\"y\":null},\"a.b\":\"{}\",\"long\":0.12345678901234567890123,\"new\":null}",
                        "{\"n\":2.5,\"wide\":0.5,\"mixed\":\"two\",\"a-b\":{\"x\":[[1]],\"y\":true},\"a.b\":null,\"long\":null,\"new\":\"1e400\"}");
        assertThat(Formats.read(format, Formats.writeLines(format, "{}"))).containsExactly("{\"json\":\"{}\"}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"avro", "parquet"})
    void noPrefixOfAFileIsTakenForWholeAndNoDamageEscapesAsACrash(String format) throws IOException {
        Random random = new Random(1);
        byte[] whole = Formats.write(format, List.of(record(random, 1), record(random, 1)));
        int headerAlone = 0;
        for (int length = 0; length < whole.length; length += 1 + length / 400) {
            byte[] cut = Arrays.copyOf(whole, length);
            Throwable refusal =
                    catchThrowable(() -> assertThat(Formats.read(format, cut)).isEmpty());
            headerAlone += refusal == null ? 1 : 0;
            assertThat(refusal == null || refusal instanceof HeadraceException)
                    .as("%d bytes: %s", length, refusal)
                    .isTrue();
        }
        assertThat(headerAlone).isLessThanOrEqualTo(format.equals("avro") ? 1 : 0);
        for (int i = 0; i < 300; i++) {
            byte[] damaged = whole.clone();
            damaged[random.nextInt(whole.length)] ^= (byte) (1 << random.nextInt(8));
            Throwable refusal = catchThrowable(() -> Formats.read(format, damaged));
            assertThat(refusal == null || refusal instanceof HeadraceException)
                    .as("%s", refusal)
                    .isTrue();
        }
    }

    private static FlowRecord record(Random random, int nanosStep) {
        FlowRecord record = Formats.record("{}");
        for (FieldType type : SCALARS) {
            for (String path : List.of("/" + type, "/'a map'/" + type, "/list[0]/" + type, "/list[1]/" + type)) {
                record.fields()
                        .set(
                                FieldPath.parse(path),
                                new Value().set(random.nextInt(8) == 0 ? null : value(type, random, nanosStep)));
                if (type != FieldType.STRING && type != FieldType.BOOLEAN) {
                    record.fields().setType(FieldPath.parse(path), type);
                }
            }
        }
        return record;
    }

    private static Object value(FieldType type, Random random, int nanosStep) {
        Instant moment =
                Instant.ofEpochSecond(random.nextInt(), (long) random.nextInt(1_000_000_000) / nanosStep * nanosStep);
        return switch (type) {
            case BOOLEAN -> random.nextBoolean();
            case CHAR -> Character.toString(random.nextInt(0xD000));
            case BYTE -> (int) (byte) random.nextInt();
            case SHORT -> (int) (short) random.nextInt();
            case INTEGER -> random.nextInt();
            case LONG -> random.nextLong() >> random.nextInt(64);
            case FLOAT -> Double.valueOf(NumberOutput.toString(random.nextFloat() * 1e6f, true));
            case DOUBLE ->
                random.nextBoolean()
                        ? random.nextGaussian() * Math.pow(10, random.nextInt(60) - 30)
                        : random.nextInt(1_000_000) / 100.0;
            case DECIMAL ->
                new BigDecimal(
                        new BigInteger(random.nextInt(100), random)
                                .multiply(BigInteger.valueOf(random.nextInt(3) - 1L)),
                        4);
            case BYTE_ARRAY -> new BigInteger(random.nextInt(200), random).toByteArray();
            case DATE -> LocalDate.ofEpochDay(random.nextInt(1_000_000) - 500_000L);
            case TIME -> moment.atOffset(ZoneOffset.UTC).toLocalTime();
            case DATETIME -> moment;
            case ZONED_DATETIME -> moment.atOffset(ZoneOffset.ofHours(random.nextInt(20) - 10));
            default ->
                random.ints(random.nextInt(9), 0, 0x2000)
                        .mapToObj(Character::toString)
                        .collect(Collectors.joining("😀"));
        };
    }

    private static List<String> describe(FlowRecord record) {
        Fields fields = record.fields();
        Value value = new Value();
        return Stream.of("/*", "/'a map'/*", "/list[*]/*")
                .flatMap(pattern -> fields.expand(FieldPath.parse(pattern)).stream())
                .map(path -> {
                    FieldType type = fields.type(path, value);
                    return path
                            + (value.isContainer() ? "" : value.isNull() ? " null" : " " + type + " " + value.string());
                })
                .toList();
    }
}
