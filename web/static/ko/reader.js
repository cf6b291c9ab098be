// The Korean of the reader page.
export default {
  'New here? Make an account': '처음이신가요? 회원가입',
  'Make an account': '회원가입',
  'Have an account? Sign in': '이미 계정이 있나요? 로그인',

  'Released.': '선점을 취소했습니다.',
  'Yours, number {position} in line': '{position}번째로 신청하셨습니다',
  'Held for {time}': '남은 시간 {time}',
  Release: '선점 취소',

  'All drops': '선착순 목록',
  'Get the coupon': '쿠폰 받기',
  Claim: '신청하기',
  'Claim {count} {seat|seats}': '{count}석 신청하기',
  'Pick your seats': '좌석을 선택해 주세요',
  'Sign in to claim': '로그인하고 신청하기',

  'First come, first served': '수량이 소진되면 마감됩니다',
  'Nothing is on offer just now.': '진행 중인 이벤트가 없습니다.',
  'Open now': '진행 중인 선착순',
  'See all': '전체 보기',

  '{count} online': '{count}명 접속 중',
  'Reconnecting…': '다시 연결 중…',

  Leaderboard: '랭킹',

  'API reference': 'API 문서',

  'All notices': '공지 목록',
  'This notice has ended, or is not published.': '게시가 끝났거나 공개되지 않은 공지입니다.',
  'Copy link': '링크 복사',

  Latest: '최신순',
  'Most viewed': '조회순',
  '{count} {view|views}': '조회 {count}',

  'Last 24 hours': '최근 24시간',
  'What people search for will show here.': '많이 찾는 검색어가 여기에 표시됩니다.',
  'No change': '순위 변동 없음',
  'Up {count}': '{count}계단 상승',
  'Down {count}': '{count}계단 하락',

  'Search notices': '궁금한 내용을 검색해 보세요',
  Search: '검색',
  'Recent searches': '최근 검색어',
  'Clear all': '전체 삭제',
  Suggestions: '추천 검색어',
  'Forget “{term}”': '‘{term}’ 삭제',

  'Type what you are looking for.': '검색어를 입력해 주세요.',
  'Results for “{q}”': '‘{q}’ 검색 결과',
  '{count} {notice|notices}': '{count}건',
  'Nothing matched “{q}”, so the spelling was corrected.': '‘{q}’에 대한 결과가 없어 검색어를 고쳐서 찾았습니다.',

  Free: '선택 가능',
  Picked: '선택함',
  Yours: '내 좌석',
  Taken: '선택 불가',
};
