package io.headrace.storage;

import io.headrace.engine.config.Setting;

/** One entry of the config's {@code streams}. */
public record StreamSettings(
        @Setting(
                doc =
                        "How much is kept of each stream that matches. Its age replaces the journal's, and the journal's bytes still cap the whole.")
        JournalSettings.Retain retain) {}
