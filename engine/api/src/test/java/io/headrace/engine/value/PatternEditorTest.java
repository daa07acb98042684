package io.headrace.engine.value;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.RandomJson;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PatternEditorTest {
    private static final List<String> STEPS = List.of("/*", "[*]", "/k1", "/k2", "[0]", "[1]");

    private final Value value = new Value();

    @ParameterizedTest
    @CsvSource(delimiter = '→', textBlock = """
            /*/s → {"a": {"s": 1.10, "t": 2} , "b": 3} → {"a": {"s": 0, "t": 2} , "b": 3} → {"a": {"t": 2} , "b": 3}
            /* → {"a":"secret","b":1,"\\u0061":2} → {"b":0,"\\u0061":0} → {}
            /*/s → {"a":{"s":"secret"},"a":{}} → {"a":{}} → {"a":{}}
            [*]/s → [{"s":1,"s":2,"t":3},4] → [{"s":0,"t":3},4] → [{"t":3},4]
            /*[1] → {"a":[1,2,3],"b":[1]} → {"a":[1,0,3],"b":[1]} → {"a":[1,3],"b":[1]}
            """)
    void changesTheMatchesAndDropsTheDuplicatesOnTheWay(String pattern, String json, String set, String removed) {
        PatternEditor editor = new PatternEditor(FieldPath.parse(pattern));
        Fields fields = load(json);
        editor.edit(fields, match -> match.set(FieldPath.ROOT, value.setWhole(0)));
        assertThat(fields.json()).hasToString(set);

        fields = load(json);
        editor.removeIf(fields, field -> true);
        assertThat(fields.json()).hasToString(removed);
    }

    @Test
    void onePassGivesTheSameValuesAndNotesAsEditingEachMatchByItsPath() {
        RandomJson documents = new RandomJson(11);
        Random random = new Random(11);
        int matched = 0;
        for (int i = 0; i < 5000; i++) {
            String json = "[" + documents.value(3) + "," + documents.value(3) + "]";
            FieldPath pattern = FieldPath.parse("[*]"
                    + IntStream.range(0, random.nextInt(3))
                            .mapToObj(level -> STEPS.get(random.nextInt(STEPS.size())))
                            .collect(Collectors.joining()));
            Fields expected = annotated(json);
            Fields actual = annotated(json);
            List<FieldPath> matches = expected.expand(pattern);
            matched += matches.size();
            if (i % 2 == 0) {
                matches.forEach(path -> expected.set(path, value.set(LocalDate.EPOCH)));
                new PatternEditor(pattern).edit(actual, match -> match.set(FieldPath.ROOT, value.set(LocalDate.EPOCH)));
            } else {
                matches.forEach(expected::remove);
                new PatternEditor(pattern).removeIf(actual, field -> true);
            }

            assertThat(Trees.read(actual.json().array(), 0))
                    .as("%s in %s", pattern, json)
                    .isEqualTo(Trees.read(expected.json().array(), 0));
            assertThat(actual.notes()).as("%s in %s", pattern, json).isEqualTo(expected.notes());
        }
        assertThat(matched).isGreaterThan(2000);
    }

    /** Each field three levels down or less gets an attribute that tells where it started. */
    private static Fields annotated(String json) {
        Fields fields = load(json);
        List<String> patterns = List.of("[*]", "[*]/*", "[*][*]", "[*]/*/*", "[*]/*[*]", "[*][*]/*", "[*][*][*]");
        for (String pattern : patterns) {
            fields.expand(FieldPath.parse(pattern)).forEach(path -> fields.setAttribute(path, "was", path.toString()));
        }
        return fields;
    }

    private static Fields load(String json) {
        Fields fields = new Fields();
        fields.load().append(json);
        return fields;
    }
}
