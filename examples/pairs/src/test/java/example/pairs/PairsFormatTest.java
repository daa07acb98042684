package example.pairs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.testkit.FormatSuite;
import java.util.List;

class PairsFormatTest extends FormatSuite {
    @Override
    protected String format() {
        return "pairs";
    }

    @Override
    protected List<byte[]> malformed() {
        return List.of("id=1\nno pair\n".getBytes(UTF_8), "id=%zz\n".getBytes(UTF_8));
    }
}
