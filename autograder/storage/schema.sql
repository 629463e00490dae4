-- Format 2 of staff/results.sqlite. A TEXT column that holds a list or a record holds JSON.

-- Content, by hash: students' files, and the checks of each run.
CREATE TABLE files (hash TEXT PRIMARY KEY, data BLOB NOT NULL) STRICT;

-- What a worker loads. `files` maps each path to the hash of its content.
CREATE TABLE submissions (hash TEXT PRIMARY KEY, main TEXT NOT NULL, files TEXT NOT NULL) STRICT;

CREATE TABLE attempts (
    key TEXT NOT NULL,
    lms TEXT NOT NULL,
    submitter TEXT NOT NULL,
    submitted_at TEXT NOT NULL,
    is_late INTEGER,
    sort_key TEXT NOT NULL,
    modified_at REAL NOT NULL,
    first_download INTEGER NOT NULL,
    last_download INTEGER NOT NULL,
    source TEXT NOT NULL,
    team TEXT NOT NULL,
    return_path TEXT NOT NULL,
    documents_hash TEXT NOT NULL,
    candidates TEXT NOT NULL,
    status TEXT,
    unread TEXT NOT NULL,
    doubts TEXT NOT NULL,
    notes TEXT NOT NULL,
    is_dropped INTEGER NOT NULL,
    label TEXT AS (json_extract(submitter, '$.label')),
    UNIQUE (label, key)
) STRICT;

CREATE TABLE attempt_files (
    attempt TEXT NOT NULL,
    path TEXT NOT NULL,
    hash TEXT NOT NULL,
    size INTEGER NOT NULL,
    PRIMARY KEY (attempt, path)
) STRICT, WITHOUT ROWID;

CREATE TABLE people (
    line INTEGER NOT NULL,
    name TEXT NOT NULL,
    ids TEXT NOT NULL,
    family_name TEXT NOT NULL,
    cells TEXT NOT NULL,
    team TEXT NOT NULL,
    submitted TEXT NOT NULL,
    submitted_since INTEGER NOT NULL,
    extension TEXT NOT NULL,
    is_draft INTEGER NOT NULL
) STRICT;

-- One question's verdicts, in the order of its checks. `summary` omits the detail and the output.
CREATE TABLE verdicts (
    question_key TEXT NOT NULL,
    submission TEXT NOT NULL,
    is_fault INTEGER NOT NULL,
    summary TEXT NOT NULL,
    notes TEXT NOT NULL,
    details TEXT NOT NULL,
    PRIMARY KEY (question_key, submission)
) STRICT;

-- The checks that pytest collected, by a key of everything that can change them.
CREATE TABLE plans (key TEXT PRIMARY KEY, plan TEXT NOT NULL) STRICT;

-- The hash and the size of each definition of a submission, for finding identical work.
CREATE TABLE fingerprints (submission TEXT PRIMARY KEY, definitions TEXT NOT NULL) STRICT;

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    student TEXT NOT NULL,
    basis TEXT NOT NULL,
    reason TEXT NOT NULL,
    source TEXT NOT NULL,
    author TEXT NOT NULL,
    made_at TEXT NOT NULL
) STRICT;

-- Each `grade` that finished. The grades come from the last.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    finished_at TEXT NOT NULL,
    course TEXT NOT NULL,
    assignment TEXT NOT NULL,
    seed TEXT NOT NULL,
    given_seed TEXT,
    given_time_factor REAL,
    bundle TEXT NOT NULL,
    stub TEXT NOT NULL,
    search_key TEXT NOT NULL,
    engine TEXT NOT NULL,
    confinement TEXT NOT NULL,
    checks TEXT NOT NULL,
    question_keys TEXT NOT NULL,
    written_keys TEXT NOT NULL,
    layout TEXT NOT NULL,
    remarks TEXT NOT NULL
) STRICT;

-- The hash of each editable file in staff/ when it was last read or written.
CREATE TABLE staff_files (name TEXT PRIMARY KEY, hash TEXT NOT NULL) STRICT;

-- For each student's written pages, a hash of everything that they show.
CREATE TABLE pages (directory TEXT PRIMARY KEY, stamp TEXT NOT NULL) STRICT;

-- Each student's status or score in the last grades.csv.
CREATE TABLE standings (student TEXT PRIMARY KEY, standing TEXT NOT NULL) STRICT;

-- Each cell that `export` has filled, so that a later export may replace it.
CREATE TABLE exports (person TEXT NOT NULL, cell TEXT NOT NULL, PRIMARY KEY (person, cell)) STRICT;
