#pragma once

#include "models/core/result.h"

#include <QByteArray>

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>

struct sqlite3;
struct sqlite3_stmt;

namespace rackglass {

/// Thrown inside the store, and turned into a Result at its edge.
class StoreError : public std::runtime_error
{
public:
    StoreError(const QString& message, bool isLasting)
        : std::runtime_error(message.toStdString())
        , m_isLasting(isLasting)
    {
    }

    /// The file must not be written to again.
    bool isLasting() const { return m_isLasting; }

private:
    bool m_isLasting;
};

/// One connection to an SQLite file, for one thread at a time. Everything here throws StoreError.
class Database
{
public:
    struct Schema
    {
        /// Tells our files apart from each other, and from anyone else's.
        int application = 0;
        int version = 0;
        const char* sql = "";
    };

    enum class Access : quint8 { Read, Write };

    /// A statement that is being run. It must end before the same text is run again.
    class Query
    {
    public:
        Query(Database& database, sqlite3_stmt* statement);
        Query(Query&& other) noexcept;
        ~Query();
        Q_DISABLE_COPY(Query)
        Query& operator=(Query&&) = delete;

        /// Moves to the next row, if there is one.
        bool next();
        qint64 integer(int column) const;
        bool isNull(int column) const;
        /// Of text too. Valid until next().
        std::string_view bytes(int column) const;

    private:
        friend Database;
        void bind(int number, qint64 value);
        void bind(int number, const QString& text);
        void bind(int number, const std::string& text);
        void bind(int number, QByteArrayView blob);

        Database& m_database;
        sqlite3_stmt* m_statement;
    };

    /// Holds the write lock, and is rolled back unless committed.
    class Transaction
    {
    public:
        explicit Transaction(Database& database);
        ~Transaction();
        Q_DISABLE_COPY_MOVE(Transaction)
        void commit() { m_database.run("COMMIT"); }

    private:
        Database& m_database;
    };

    /// Null for reading where nothing has been stored yet. Leaves alone a file that is not of this schema.
    static std::unique_ptr<Database> open(const QString& path, const Schema& schema, Access access);
    /// A path for a database in memory, which lasts while any connection to it does.
    static QString pathInMemory();

    explicit Database(QString path);
    ~Database();
    Q_DISABLE_COPY_MOVE(Database)

    /// `sql` must be a literal: its statement is kept.
    template <typename... Values>
    Query query(const char* sql, const Values&... values)
    {
        Query query(*this, prepared(sql));
        [[maybe_unused]] int number = 0;
        (query.bind(++number, values), ...);
        return query;
    }

    template <typename... Values>
    void run(const char* sql, const Values&... values)
    {
        for (Query running = query(sql, values...); running.next();) {}
    }

    /// The first column of the first row, unless that is null.
    template <typename... Values>
    std::optional<qint64> integer(const char* sql, const Values&... values)
    {
        Query row = query(sql, values...);
        return row.next() && !row.isNull(0) ? std::optional(row.integer(0)) : std::nullopt;
    }

    /// How long to wait for another process's lock.
    void setPatience(std::chrono::milliseconds patience);
    StoreError damaged() const;

private:
    sqlite3_stmt* prepared(const char* sql);
    void check(int status) const;
    bool hasSchema(const Schema& schema);
    void create(const Schema& schema);

    QString m_path;
    sqlite3* m_handle = nullptr;
    std::map<const char*, sqlite3_stmt*> m_statements;
};

/// Runs `work`, and turns what it throws into a failure.
template <typename Work>
Result<> attempt(const Work& work, bool* isLasting = nullptr)
{
    try {
        work();
        return {};
    } catch (const StoreError& error) {
        if (isLasting)
            *isLasting = error.isLasting();
        return failure(QString::fromUtf8(error.what()));
    }
}

} // namespace rackglass
