package io.headrace.plugins.scripting;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.kit.Libraries;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import javax.script.ScriptEngine;
import javax.script.ScriptEngineManager;
import javax.script.ScriptException;

/** A script language. */
enum Language {
    GROOVY("Groovy", "groovy", "prelude.groovy"),
    JAVASCRIPT("JavaScript", "nashorn", "prelude.js"),
    JYTHON("Jython", "jython", "prelude.py");

    private static final Map<Language, ClassLoader> LOADED = new EnumMap<>(Language.class);

    final String title;

    private final String engineName;
    private final String prelude;

    Language(String title, String engineName, String prelude) {
        this.title = title;
        this.engineName = engineName;
        this.prelude = prelude;
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Starts an interpreter with variables of its own. An engine that is missing is an {@link IllegalArgumentException}. */
    Interpreter start() {
        ClassLoader loader = loader();
        Thread.currentThread().setContextClassLoader(loader);
        ScriptEngine engine = new ScriptEngineManager(loader).getEngineByName(engineName);
        if (engine == null) {
            throw new IllegalArgumentException(
                    "the " + title + " engine cannot be loaded from plugins/" + word() + ". Install Headrace again.");
        }
        // Standard output carries results only.
        engine.getContext().setWriter(new PrintWriter(System.err, true, UTF_8));
        AtomicReference<Interpreter> result = new AtomicReference<>();
        engine.put("result", result);
        engine.put("engine", engine);
        try (InputStream text = Language.class.getResourceAsStream(prelude)) {
            engine.eval(new String(text.readAllBytes(), UTF_8));
        } catch (IOException | ScriptException e) {
            throw new IllegalStateException(e);
        }
        return requireNonNull(result.get());
    }

    /** Compiles scripts and runs none. A mistake in one is an {@link IllegalArgumentException}. */
    void verify(Consumer<Interpreter> compiler) {
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try {
            compiler.accept(start());
        } catch (ScriptFault fault) {
            throw new IllegalArgumentException(fault.getMessage(), fault);
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    private ClassLoader loader() {
        synchronized (LOADED) {
            return LOADED.computeIfAbsent(
                    this, unused -> Libraries.installed().load(word(), Language.class.getClassLoader()));
        }
    }
}
