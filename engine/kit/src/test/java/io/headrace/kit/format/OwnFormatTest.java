package io.headrace.kit.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import example.Fixed;
import io.headrace.engine.config.ComponentType;
import io.headrace.engine.config.Described;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Item;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.config.Providers;
import io.headrace.kit.config.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OwnFormatTest {
    @Test
    void aProviderIsFoundByItsNameItsFilesAndItsContentTypes() {
        Format fixed = Format.parse("FIXED");

        assertThat(Format.choices()).containsExactly("json", "ndjson", "text", "fixed");
        assertThat(Format.ofFile("a.FIXED.gz")).containsSame(fixed);
        assertThat(Format.ofMediaType("application/x-fixed")).containsSame(fixed);
        assertThat(Format.ofMediaType("application/vnd.shop+fixed")).containsSame(fixed);
        assertThat(Format.ofMediaType("application/vnd.shop+json")).containsSame(Format.JSON);
        assertThat(Format.ofMediaType("image/png")).isEmpty();
    }

    @Test
    void aProviderBringsItsOwnOptions() throws IOException {
        assertThat(read(Map.of())).containsExactly("\"ab\"", "\"cd\"", "\"ef\"");
        assertThat(read(Map.of("width", "3"))).containsExactly("\"abc\"", "\"def\"");
        assertThatThrownBy(() -> read(Map.of("width", "0"))).hasMessage("width: 0 is too small. Use 1 or more.");
    }

    @Test
    void aProviderChecksItsOptionsBeforeAnyInputIsRead() {
        assertThatThrownBy(() -> Settings.assemble(ReadOptions.class, Map.of("width", 13)))
                .hasMessage("13 is unlucky.");
    }

    @Test
    void aTargetRefusesAFormatThatCannotBeWritten() {
        assertThatThrownBy(() -> Settings.defaults(WriteOptions.class).check(Format.parse("fixed")))
                .hasMessageContaining("fixed can only be read");
    }

    @Test
    void aUsersComponentWinsOverABuiltInOneWhicheverIsFoundFirst() {
        ComponentType<?> own = new Fixed();
        ComponentType<?> builtIn = new Described<>("fixed", Fixed.Options.class, "") {};

        for (List<ComponentType<?>> found : List.of(List.of(own, builtIn), List.of(builtIn, own))) {
            Map<String, ComponentType<?>> choices = Providers.byName(found, ComponentType.class);
            assertThat(choices).containsExactly(Map.entry("fixed", own));
        }
    }

    private static List<String> read(Map<String, String> options) throws IOException {
        Content content = Content.of(new TextBuffer().append("abcdef"));
        List<String> values = new ArrayList<>();
        try (Records records =
                new Records(Format.parse("fixed"), content, ReadOptions.of(options), Records.widestLimits())) {
            for (Item item = records.nextGood(); item != null; item = records.nextGood()) {
                values.add(item.value.toString());
            }
        }
        return values;
    }
}
