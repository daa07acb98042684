package io.headrace.engine.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.headrace.engine.RandomJson;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FieldsTest {
    private final Fields fields = new Fields();
    private final Value value = new Value();

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            /a b/c.d → /'a b'/'c.d'
            /"km/h"[0] → /'km/h'[0]
            /a//b → /'a/b'
            /a[[0]] → /'a[0]'
            /'it\\'s' → /'it\\'s'
            /'*'/*[*] → /'*'/*[*]
            /[1] → [1]
            """)
    void readsEverySpellingOfAPath(String text, String canonical) {
        assertThat(FieldPath.parse(text)).hasToString(canonical).isEqualTo(FieldPath.parse(canonical));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "/a/", "/'a", "/a[x]", "/a[-1]", "/a[0]b"})
    void refusesAMalformedPath(String text) {
        assertThatThrownBy(() -> FieldPath.parse(text)).hasMessageContaining("is not a field path");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', textBlock = """
            {"a": 1.10, "b": 2} → /b → {"a": 1.10, "b": 0}
            { } → /a/b[0] → { "a":{"b":[0]}}
            {"a":null} → /a/b → {"a":{"b":0}}
            {"a":[1]} → /a[1] → {"a":[1,0]}
            {"a":"secret","b":1,"\\u0061":"too"} → /a → {"b":1,"\\u0061":0}
            {"a":{"s":1},"a":{"s":2,"t":3,"s":4,"s":5}} → /a/s → {"a":{"t":3,"s":0}}
            7 → / → 0
            """)
    void setsAFieldAndLeavesTheRestAsItWas(String before, String path, String after) {
        fields.load().append(before);
        fields.set(FieldPath.parse(path), value.setWhole(0));
        assertThat(fields.json()).hasToString(after);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/n/a", "/list[2]", "/list/a", "/new[1]"})
    void refusesToSetWhatCannotHoldAField(String path) {
        String json = "{\"n\":1,\"list\":[1]}";
        fields.load().append(json);
        assertThatThrownBy(() -> fields.set(FieldPath.parse(path), value.setNull()))
                .hasMessageStartingWith("Cannot set");
        assertThat(fields.json()).hasToString(json);
    }

    @Test
    void typesFollowTheirFieldsThroughMovesAndRemovals() {
        fields.load().append("{\"list\":[1,2]}");
        fields.set(FieldPath.parse("/list[1]"), value.set(LocalDate.EPOCH));
        fields.remove(FieldPath.parse("/list[0]"));
        fields.move(FieldPath.parse("/list"), FieldPath.parse("/days"));

        assertThat(fields.type(FieldPath.parse("/days[0]"), value)).isEqualTo(FieldType.DATE);
        fields.set(FieldPath.parse("/days[0]"), value.set("soon"));
        assertThat(fields.type(FieldPath.parse("/days[0]"), value)).isEqualTo(FieldType.STRING);
    }

    @Test
    void randomEditsAgreeWithTheSameEditsOnATree() {
        RandomJson json = new RandomJson(5);
        Random random = new Random(5);
        for (int i = 0; i < 3000; i++) {
            fields.load().append("{\"k1\" : " + json.value(2) + " ,\n\"k2\":" + json.value(2) + "}");
            Map<String, Object> model = asMap(tree(fields.json().toString()));
            for (int edit = 0; edit < 6; edit++) {
                String outer = "k" + random.nextInt(4);
                Map<String, Object> holder =
                        model.get(outer) instanceof Map<?, ?> inner && random.nextBoolean() ? asMap(inner) : model;
                String key = holder == model ? outer : "k" + random.nextInt(4);
                FieldPath path = FieldPath.parse(holder == model ? "/" + key : "/" + outer + "/" + key);
                if (random.nextInt(3) == 0) {
                    fields.remove(path);
                    holder.remove(key);
                } else {
                    String next = json.value(1);
                    fields.setJson(path, new TextBuffer().append(next));
                    holder.put(key, ((List<?>) tree("[" + next + "]")).get(0));
                }
                assertThat(fields.get(path, value)).isEqualTo(holder.containsKey(key));
                assertThat(tree(fields.json().toString())).isEqualTo(model);
            }
        }
    }

    @Test
    void readsFractionsExactlyAsTheJdkDoes() {
        Random random = new Random(6);
        for (int i = 0; i < 50_000; i++) {
            String text = BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), 1 + random.nextInt(16))
                    .toPlainString();
            assertThat(value.set(text).fraction()).isEqualTo(Double.parseDouble(text));
        }
    }

    /** Also checks that the text is valid JSON. */
    private static Object tree(String json) {
        byte[] bytes = json.getBytes(UTF_8);
        assertThatNoException().isThrownBy(() -> {
            try (JsonParser parser = new JsonFactory().createParser(bytes)) {
                parser.nextToken();
                assertThat(parser.skipChildren().nextToken()).isNull();
            }
        });
        return Trees.read(bytes, 0);
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> asMap(Object map) {
        return (Map<String, Object>) map;
    }
}
