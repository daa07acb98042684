package io.headrace.plugins.scripting;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.config.Setting;
import io.headrace.engine.value.Utf8;
import io.headrace.kit.IoErrors;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.format.Utf8Input;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The main script and its parameters. The keys are the same for a stage and a source. */
public record MainScript(
        @Setting(doc = "The script. It runs with the server's rights.", optional = true) @Nullable
        Code script,

        @Setting(doc = "A file that holds it instead.", optional = true) @Nullable
        Path file,

        @Setting(doc = "What it finds in sdc.userParams and sdc.pipelineParameters().")
        Map<String, String> params)
        implements Inlined {
    public MainScript {
        if ((script == null) == (file == null)) {
            throw new IllegalArgumentException("it needs either script or file. Set one of them.");
        }
    }

    /** A file that cannot be read is an {@link IllegalArgumentException}. */
    Runnable compile(Interpreter interpreter) {
        return script != null
                ? interpreter.compile("script", script.text())
                : interpreter.compile(
                        requireNonNull(file).getFileName().toString().replace(':', '_'), read(file));
    }

    private static String read(Path file) {
        try (InputStream in = Utf8Input.of(Files.newInputStream(file), UTF_8)) {
            byte[] bytes = in.readAllBytes();
            Charset charset =
                    Utf8.isValid(new UnsafeBuffer(bytes), 0, bytes.length) ? UTF_8 : Charset.forName("windows-1252");
            return new String(bytes, charset).replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n");
        } catch (IOException | HeadraceException e) {
            throw new IllegalArgumentException(IoErrors.describe(e), e);
        }
    }
}
