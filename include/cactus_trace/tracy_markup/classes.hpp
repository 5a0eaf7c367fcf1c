/*
 * Private: the classes behind Tracy's C++ macros, which programs also use in macros of their own.
 */
#ifndef CACTUS_TRACE_TRACY_CLASSES_HPP
#define CACTUS_TRACE_TRACY_CLASSES_HPP

#include "lock.h"

#define CACTUS_TRACE_TRACY_METHOD_ __attribute__((always_inline))

namespace tracy
{

/* Inline, so that a module with Tracy's own client can be in the same process. */
inline namespace cactus_trace_
{

struct SourceLocationData {
    const char *name;
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t color;
};

class ScopedZone
{
  public:
    /* For our macros. `kind` is that of a scope, and `value` its text's address if it has one. */
    CACTUS_TRACE_TRACY_METHOD_ ScopedZone(cactus_trace_marker_ marker, bool active,
                                          unsigned kind = CACTUS_TRACE_IS_SCOPE_,
                                          uint64_t value = 0)
        : id_(active ? cactus_trace_begin_(marker, kind, value) : 0), is_active_(active)
    {
    }

    CACTUS_TRACE_TRACY_METHOD_ explicit ScopedZone(const SourceLocationData *at,
                                                   int32_t /* depth */ = -1, bool active = true)
        : ScopedZone(cactus_trace_tracy_unnamed_(), active, CACTUS_TRACE_IS_SCOPE_DYNAMIC_,
                     cactus_trace_address_(at->name ? at->name : at->function))
    {
    }

    CACTUS_TRACE_TRACY_METHOD_ ScopedZone(uint32_t /* line */, const char * /* file */, size_t,
                                          const char *function, size_t function_size,
                                          const char *name, size_t name_size, uint32_t /* color */,
                                          int32_t /* depth */ = -1, bool active = true)
        : id_(active ? cactus_trace_record_text_(
                           cactus_trace_tracy_unnamed_(), CACTUS_TRACE_IS_SCOPE_DYNAMIC_, 0,
                           name_size ? name : function, name_size ? name_size : function_size)
                     : 0),
          is_active_(active)
    {
    }

    CACTUS_TRACE_TRACY_METHOD_ ScopedZone(uint32_t line, const char *file, size_t file_size,
                                          const char *function, size_t function_size,
                                          const char *name, size_t name_size, int32_t depth,
                                          bool active = true)
        : ScopedZone(line, file, file_size, function, function_size, name, name_size, 0U, depth,
                     active)
    {
    }

    ScopedZone(const ScopedZone &) = delete;
    ScopedZone &operator=(const ScopedZone &) = delete;

    CACTUS_TRACE_TRACY_METHOD_ ~ScopedZone()
    {
        if (is_active_)
            cactus_trace_end_scope_(id_);
    }

    CACTUS_TRACE_TRACY_METHOD_ void Text(const char *text, size_t size) const
    {
        cactus_trace_tracy_zone_text_(id_, text, size);
    }

    CACTUS_TRACE_TRACY_METHOD_ void Name(const char *text, size_t size) const
    {
        cactus_trace_tracy_zone_name_(id_, text, size);
    }

    CACTUS_TRACE_TRACY_METHOD_ void Value(uint64_t value) const
    {
        cactus_trace_tracy_zone_value_(id_, value);
    }

    void Color(uint32_t) const
    {
    }

    bool IsActive() const
    {
        return id_ != 0;
    }

    const uint32_t id_; /* 0 if the begin was not recorded */

  private:
    const bool is_active_;
};

/* For a lock of the program's own, which calls these around its operations. */
class LockableCtx
{
  public:
    explicit LockableCtx(const char *name) noexcept
    {
        CustomName(name, CACTUS_TRACE_TO_THE_NUL_);
    }

    explicit LockableCtx(const SourceLocationData *at) noexcept : LockableCtx(at->function)
    {
    }

    LockableCtx(const LockableCtx &) = delete;
    LockableCtx &operator=(const LockableCtx &) = delete;

    /* True if AfterLock() is to be called. */
    CACTUS_TRACE_TRACY_METHOD_ bool BeforeLock() const
    {
        cactus_trace_tracy_begin_wait_(&lock_);
        return true;
    }

    CACTUS_TRACE_TRACY_METHOD_ void AfterLock()
    {
        cactus_trace_end_();
        cactus_trace_tracy_acquired_(&lock_);
    }

    void AfterTryLock(bool acquired)
    {
        if (acquired)
            cactus_trace_tracy_acquired_(&lock_);
    }

    void AfterUnlock()
    {
        cactus_trace_tracy_released_(&lock_);
    }

    CACTUS_TRACE_TRACY_METHOD_ bool BeforeLockShared() const
    {
        return BeforeLock();
    }

    CACTUS_TRACE_TRACY_METHOD_ void AfterLockShared() const
    {
        cactus_trace_end_();
        cactus_trace_tracy_begin_hold_(&lock_);
    }

    void AfterTryLockShared(bool acquired) const
    {
        if (acquired)
            cactus_trace_tracy_begin_hold_(&lock_);
    }

    void AfterUnlockShared() const
    {
        cactus_trace_tracy_end_hold_(&lock_);
    }

    void CustomName(const char *name, size_t size)
    {
        cactus_trace_tracy_name_lock_(&lock_, name, size);
    }

    void Mark(const SourceLocationData *) const
    {
    }

  private:
    cactus_trace_tracy_lock_ lock_ = {};
};

using SharedLockableCtx = LockableCtx;

/* A hold is ended before the unlock, after which another thread may destroy the lock. */
template <typename Mutex> class Lockable
{
  public:
    /* From a name, or from a SourceLocationData. */
    template <typename Name> Lockable(const Name *name) : context_(name)
    {
    }

    void lock()
    {
        context_.BeforeLock();
        m_lockable.lock();
        context_.AfterLock();
    }

    bool try_lock()
    {
        const bool acquired = m_lockable.try_lock();

        context_.AfterTryLock(acquired);
        return acquired;
    }

    void unlock()
    {
        context_.AfterUnlock();
        m_lockable.unlock();
    }

    void CustomName(const char *name, size_t size)
    {
        context_.CustomName(name, size);
    }

    void Mark(const SourceLocationData *) const
    {
    }

    Mutex m_lockable;

  protected:
    LockableCtx context_;
};

template <typename Mutex> class SharedLockable : public Lockable<Mutex>
{
  public:
    using Lockable<Mutex>::Lockable;

    void lock_shared()
    {
        this->context_.BeforeLockShared();
        this->m_lockable.lock_shared();
        this->context_.AfterLockShared();
    }

    bool try_lock_shared()
    {
        const bool acquired = this->m_lockable.try_lock_shared();

        this->context_.AfterTryLockShared(acquired);
        return acquired;
    }

    void unlock_shared()
    {
        this->context_.AfterUnlockShared();
        this->m_lockable.unlock_shared();
    }
};

} // namespace cactus_trace_
} // namespace tracy

#endif
